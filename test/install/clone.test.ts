import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { has } from '../support/programs.ts'
import { newMachine } from './machine.ts'
import { exploreAndAnswer } from './main-job.ts'

for (const major of [20, 24]) {
  const node = `node${major}`
  describe.skipIf(!has(node))(`on Node ${major}`, () => {
    test.skipIf(!has('tmux'))(
      'npm start sets a fresh clone up once, runs where it was typed, and warns of nothing',
      async () => {
        const { lab, clone, env } = await newMachine(node)
        const start = (...args: string[]) =>
          lab.run('npm', ['--prefix', clone, '--silent', 'start', '--', ...args], { env })
        await lab.converse('go')
        const first = await start('explain', '--json')
        expect(first.stderr).toMatch(/^Installing dependencies…\nBuilding…\n/)
        expect(JSON.parse(first.stdout).question).toBe('Which database?')

        // The user's Claude Code, and not the one in node_modules/.bin.
        expect(await start('doctor')).toMatchObject({
          stderr: '',
          stdout: expect.stringContaining(join(lab.bin, 'claude')),
        })
        // Every process writes its warnings here, the engine too, whose own output nobody sees.
        const warnings = join(lab.root, 'warnings')
        env.NODE_OPTIONS = `--redirect-warnings=${warnings}`
        await start('install')
        await exploreAndAnswer(lab, env)
        appendFileSync(join(clone, 'frontends/cli/main.ts'), "console.log('edited')\n")
        expect(await start('--version')).toMatchObject({
          stderr: 'Building…',
          stdout: expect.stringContaining('edited'),
        })

        rmSync(join(lab.bin, 'claude'))
        const terminal = await lab.terminal(['npm', 'start', '--', 'demo'], { cwd: clone, env })
        await terminal.waitFor('Where should the links be stored?', 180_000)
        expect(existsSync(warnings) ? readFileSync(warnings, 'utf8') : '').toBe('')
      },
    )

    test('npm test sets a fresh clone up', async () => {
      const { clone, run } = await newMachine(node)
      expect(await run(clone, 'node', '-v')).toMatch(`v${major}.`)
      expect(await run(clone, 'npm', 'test', '--', 'test/one-fork.test.ts')).toContain('passed')
    })
  })
}

test('a linked node_modules is never installed over', async () => {
  const { lab, clone, env } = await newMachine()
  const shared = join(lab.root, 'shared')
  mkdirSync(shared)
  writeFileSync(join(shared, 'theirs'), '')
  symlinkSync(shared, join(clone, 'node_modules'))
  expect((await lab.run('npm', ['start'], { cwd: clone, env })).stderr).toContain('left alone')
  expect([readdirSync(shared), existsSync(join(clone, 'node_modules/theirs'))]).toEqual([['theirs'], true])
})
