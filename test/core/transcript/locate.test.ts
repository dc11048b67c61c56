import { appendFileSync, mkdirSync, truncateSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { UserError } from '../../../core/errors.ts'
import { transcriptFolder } from '../../../core/transcript/folder.ts'
import { FORK_MARK } from '../../../core/transcript/fork-mark.ts'
import { findConversation, listConversations } from '../../../core/transcript/locate.ts'
import { jsonLines, type Row, say, scratchFolder, system, user } from './records.ts'

const CWD = '/nowhere/my-app'
const id = (index: number): string => `0000000${index}-aaaa-4aaa-8aaa-aaaaaaaaaaaa`

/** Writes transcripts, oldest first, and returns the environment that finds them. */
function configWith(...transcripts: Row[][]): NodeJS.ProcessEnv {
  const env = { HOME: scratchFolder() }
  const folder = join(env.HOME, '.claude/projects/-nowhere-my-app')
  mkdirSync(folder, { recursive: true })
  for (const [index, rows] of transcripts.entries()) {
    const path = join(folder, `${id(index)}.jsonl`)
    writeFileSync(path, jsonLines(rows))
    utimesSync(path, index, index)
  }
  return env
}

const titles = (env: NodeJS.ProcessEnv, cwd = CWD): string[] => listConversations(cwd, env).map(({ title }) => title)

test('lists conversations newest first, without our forks, empty ones and other files', () => {
  const fork = [user('u', 'Parent'), user('v', `${FORK_MARK} Try A`), say('a', '{}')]
  const env = configWith(
    [user('u', 'Old')],
    [...fork, user('w', 'Carried on')],
    [...fork, user('w', '[Request interrupted by user]')],
    ['{"type":"mode"}', system('s', 'local_command')],
  )
  writeFileSync(join(transcriptFolder(CWD, env), 'agent-1.jsonl'), jsonLines([user('u', 'Subagent')]))
  mkdirSync(join(transcriptFolder(CWD, env), `${id(9)}.jsonl`))

  expect(titles(env)).toEqual(['Carried on', 'Old'])
  expect(findConversation(CWD, undefined, env)).toMatchObject({ session: id(1), modifiedAt: 1000 })
  expect(findConversation(CWD, id(0).toUpperCase(), env).title).toBe('Old')
})

test('tells apart two directories that share a folder, also after a cd', () => {
  const at = (cwd: string): Row[] => [user('u', cwd, { cwd })]
  const env = configWith(at(CWD), at(`${CWD}/src`), at('/nowhere/my/app'), at('/nowhere/my/app/src'))
  expect(titles(env)).toEqual([`${CWD}/src`, CWD])
  expect(titles(env, '/nowhere/my/app')).toEqual(['/nowhere/my/app/src', '/nowhere/my/app'])
})

test('a title is the given name, the generated one or the last prompt, on one safe line', () => {
  const generated = '{"type":"ai-title","aiTitle":"Generated"}'
  const env = configWith(
    [user('u', 'x'.repeat(5000))],
    [user('u', 'Two\nlines\x1b\u202e')],
    [user('u', 'Go'), generated],
    [user('u', 'Go'), '{"type":"custom-title","customTitle":"Given"}', generated],
  )
  expect(titles(env)).toEqual(['Given', 'Generated', 'Two lines', `${'x'.repeat(99)}…`])
})

test('the start of an id is enough, unless several conversations share it', () => {
  const env = configWith([user('u', 'One')], [user('u', 'Two')], [user('u', `${FORK_MARK} Try A`)])
  expect(findConversation(CWD, '00000001', env).title).toBe('Two')
  expect(() => findConversation(CWD, '0000', env)).toThrow(/^2 conversations start with 0000, such as 00000001-.*more/)
})

test('a directory whose name macOS spells with separate accents is found under the joined ones', () => {
  const [joined, apart] = ['NFC', 'NFD'].map(form => '/nowhere/myéapp'.normalize(form))
  expect(titles(configWith([user('u', 'Here', { cwd: joined })]), apart)).toEqual(['Here'])
})

test('a transcript past the limit is offered, and hides no other', () => {
  const env = configWith([user('u', 'Old')], [user('u', 'Huge')])
  const path = join(transcriptFolder(CWD, env), `${id(1)}.jsonl`)
  truncateSync(path, 70 * 1024 * 1024)
  appendFileSync(path, '\n')
  expect(listConversations(CWD, env).map(({ session }) => session)).toEqual([id(1), id(0)])
})

test.each([
  [undefined, /^No Claude Code conversation in \/nowhere\/my-app\. Run claude/],
  ['../x\n', /^"\.\.\/x\\n" is not a session id\. Copy/],
  [id(5), /^No conversation 00000005-.* omit --session/],
])('session %j gets one line that says what to do', (session, message) => {
  const find = (): unknown => findConversation(CWD, session, { CLAUDE_CONFIG_DIR: scratchFolder() })
  expect(find).toThrow(UserError)
  expect(find).toThrow(message)
})
