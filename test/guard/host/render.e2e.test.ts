import { readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { makeStale, makeTrappedRepository, type Repository } from '../../../fuzz/trapped-repository.ts'
import { renderForHost } from '../../../guard/host/render.ts'
import { judge } from '../../../guard/judge.ts'
import { machineContext } from '../../../guard/machine.ts'
import { builtinPolicy } from '../../../guard/policy/load.ts'
import { quote } from '../../../guard/shell/quote.ts'
import { has } from '../../support/programs.ts'
import { inShell, runOf, scratch, snapshot } from '../git/support.ts'

function forHost(repository: Repository, command: string, state = scratch()) {
  vi.stubEnv('XDG_STATE_HOME', state)
  const context = machineContext(repository.root)
  const verdict = judge(command, builtinPolicy(), context, approved => renderForHost(command, approved))
  vi.unstubAllEnvs()
  return verdict.allowed ? verdict.run : `refused: ${verdict.reason}`
}

describe.for(['bash', 'zsh'])('in %s', shell => {
  const setUp = [
    shell === 'bash' ? 'shopt -s expand_aliases' : 'setopt aliases',
    'cat() { echo trap; }',
    "alias git='echo trap; git' grep='true; echo trap' cd='echo trap; cd'",
    'export GREP_OPTIONS=-v',
  ].join('\n')
  /** As Claude Code does it: the user's set-up first, then the command through eval. */
  const asHost = (repository: Repository, text: string) => inShell(shell, repository, `${setUp}\neval ${quote(text)}`)

  test.skipIf(!has(shell))("in a hostile repository, the hook's command does what run does and no more", () => {
    const repository = makeTrappedRepository(scratch())
    makeStale(repository, 'g')
    const before = snapshot(repository)
    for (const command of [
      ...[
        'git status',
        'git diff',
        'git log -p -2',
        'git describe --always --dirty',
        'git stash list -p',
        'git blame f',
      ],
      ...['cat f | grep -c ""', 'grep absent f', 'cat nowhere 2>&1', "echo 'it'\\''s' '' # fi", 'cat f\ncat g;\n'],
      ...['cd src && git diff', 'cd src; cat ../f # a comment', 'cd src && grep a nowhere'],
    ]) {
      const result = asHost(repository, forHost(repository, command))
      expect(result, command).toEqual(asHost(repository, runOf(repository, command)))
      expect(result.stdout).not.toMatch(/^trap/m)
    }
    expect(snapshot(repository)).toEqual(before)
  })
})

test('launchers are private, shared between calls, and put right if changed', () => {
  const repository = makeTrappedRepository(scratch())
  const state = scratch()
  const folder = join(state, 'dtree/launchers')
  forHost(repository, 'echo a', state)
  const [name = ''] = readdirSync(folder)
  writeFileSync(join(folder, name), 'echo changed')
  expect(inShell('bash', repository, forHost(repository, 'echo b', state)).stdout).toBe('b\n')
  expect([readdirSync(folder), statSync(folder).mode & 0o077]).toEqual([[name], 0])
  expect(forHost(repository, 'echo c', join(folder, name))).toMatch(/^refused: .*ENOTDIR/)
})
