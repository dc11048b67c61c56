// The transcript's format is internal to Claude Code, so these read what the real one writes.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import type { Script, ScriptedRequest } from '../../../core/scripted/model.ts'
import { readLeaf } from '../../../core/transcript/current-branch.ts'
import { findQuestion, openQuestions } from '../../../core/transcript/find-question.ts'
import { FORK_MARK, isOurFork } from '../../../core/transcript/fork-mark.ts'
import { findConversation, listConversations } from '../../../core/transcript/locate.ts'
import { readAnswerTo } from '../../../core/transcript/past-questions.ts'
import type { Question } from '../../../core/transcript/question.ts'
import { type Lab, startLab } from '../../support/lab.ts'
import { has } from '../../support/programs.ts'
import type { Terminal } from '../../support/terminal.ts'
import { QUESTIONS } from './records.ts'

const SESSION = '11111111-1111-4111-8111-111111111111'
const script: Script = ({ prompt }) => `After ${prompt.split('\n').at(-1)}: A or B?`
const eventually = <Value>(check: () => Value): Promise<Value> => vi.waitFor(check, { timeout: 60_000, interval: 100 })

/** Forks where the asking says, and returns what the model was sent. */
async function fork(lab: Lab, resume: string, asking?: Question): Promise<{ session: string; sent: string }> {
  const args = ['--fork-session', '--resume-session-at', String(asking?.forkAt)]
  const session = await lab.converse(`${FORK_MARK} Try A`, { resume, args })
  const request: ScriptedRequest | undefined = lab.model.requests.findLast(({ prompt }) => prompt.includes(FORK_MARK))
  return { session, sent: JSON.stringify(request?.body.messages) }
}

async function startInteractive(lab: Lab, prompt: string, ...args: string[]): Promise<[Terminal, string]> {
  const terminal = await lab.terminal(['claude', '--permission-mode', 'manual', '--session-id', SESSION, ...args])
  await terminal.waitFor('❯')
  await terminal.say(prompt)
  return [terminal, await eventually(() => lab.transcript(SESSION))]
}

/** Waits until the turn that ends in this text is wholly on disk. */
function finished(path: string, text: string): Promise<Question | undefined> {
  return eventually(() => {
    expect(readFileSync(path, 'utf8').split(text).at(-1)).toContain('turn_duration')
    expect(findQuestion(path)?.text).toContain(text)
    return findQuestion(path)
  })
}

test('a first turn, a later one and a compaction can each be forked', async () => {
  const lab = await startLab({ script })
  const session = await lab.converse('one', { args: ['--effort', 'low'] })
  const path = lab.transcript(session)
  const first = findQuestion(path)
  const model = lab.model.requests[0]?.model
  expect(first).toMatchObject({ text: 'After one: A or B?', forkAt: readLeaf(path), effort: 'low', model })
  expect(first?.forkAt).not.toBe(first?.id)

  await lab.converse('two', { resume: session })
  const second = findQuestion(path)
  expect(second?.text).toBe('After two: A or B?')
  expect(readAnswerTo(path, String(first?.id))).toBe('two')
  expect((await fork(lab, session, first)).sent).not.toContain('After two')

  await lab.converse('/cost', { resume: session })
  await lab.converse('/compact', { resume: session })
  expect(readFileSync(path, 'utf8')).toContain('compact_boundary')
  expect(findQuestion(path)).toEqual(second)
  const forked = await fork(lab, session, second)
  expect(forked.sent).toContain('After two')
  expect(isOurFork(lab.transcript(forked.session))).toBe(true)
  expect(listConversations(lab.project, lab.env).map(each => each.session)).toEqual([session])
})

test('an API error leaves nothing waiting', async () => {
  const lab = await startLab({ script: () => ({ status: 400 }) })
  const path = lab.transcript(await lab.converse('one'))
  expect(readFileSync(path, 'utf8')).toContain('API Error')
  expect(findQuestion(path)).toBeUndefined()
})

test('conversations are found under odd, long, linked and clashing directory names', async () => {
  const lab = await startLab({ script })
  symlinkSync(lab.project, join(lab.root, 'link'))
  const names = ['a b é 日本😀', `${'x'.repeat(120)}/é${'y'.repeat(120)}`, 'link', 'my-app', 'my/app']
  const sessions = new Map<string, string>()
  for (const cwd of names.map(name => join(lab.root, name))) {
    mkdirSync(cwd, { recursive: true })
    sessions.set(cwd, await lab.converse('one', { cwd }))
  }
  for (const [cwd, session] of sessions) expect(findConversation(cwd, undefined, lab.env).session).toBe(session)
})

describe.skipIf(!has('tmux'))('in a terminal', () => {
  test('a question outlasts local commands, a ! command and a rewind to it', async () => {
    const lab = await startLab({ script: request => (request.prompt.includes('<bash-') ? 'Noted.' : script(request)) })
    const [terminal, path] = await startInteractive(lab, 'one')
    const asking = await finished(path, 'After one')

    await terminal.say('two')
    await finished(path, 'After two')
    await terminal.say('/rewind')
    await terminal.waitFor('(current)')
    await terminal.keys('Up')
    await terminal.waitForGone('❯ (current)')
    await terminal.keys('Enter')
    await terminal.waitFor('Restore conversation')
    await eventually(async () => {
      await terminal.keys('Enter')
      await terminal.waitForGone('Restore conversation', 5000)
    })
    await terminal.keys('C-u')
    // A rewind reaches the file only with the next record.
    await terminal.say('/rename Storage')
    await eventually(() => expect(findQuestion(path)).toEqual(asking))
    expect(readLeaf(path)).not.toBe(asking?.forkAt)
    expect(findConversation(lab.project, SESSION, lab.env).title).toBe('Storage')

    await terminal.say('!echo hello')
    await finished(path, 'Noted.')
    expect([...openQuestions(path)]).toEqual([expect.objectContaining({ text: 'Noted.' }), asking])
  })

  test("a mod's command leaves the question open, and its prompt answers it", async () => {
    const files = {
      'mod/.claude-plugin/plugin.json': '{"name":"mod"}',
      'mod/hooks/hooks.json': '{"modules":["./register.js"]}',
      'mod/hooks/register.js': `export function register(on) {
        on('session.start', async ($, e, next) => {
          await $.command.register({ name: 'show', description: 'Shows' })
          await $.command.register({ name: 'send', description: 'Sends' })
          return next(e)
        })
        on('command.run', { command: 'show' }, () => ({ text: 'Shown by the mod' }))
        on('command.run', { command: 'send' }, async $ => {
          await $.prompt.submit({ text: 'Take B', asUser: true, consent: 'Typed /send' })
          return {}
        })
      }`,
    }
    const lab = await startLab({ script, files })
    const [terminal, path] = await startInteractive(lab, 'one', '--plugin-dir', 'mod')
    const asking = await finished(path, 'After one')

    await terminal.say('/show')
    await eventually(() => expect(readFileSync(path, 'utf8')).toContain('Shown by the mod'))
    expect(findQuestion(path)).toEqual(asking)
    await terminal.say('/send')
    await finished(path, 'After Take B')
    expect(readAnswerTo(path, String(asking?.id))).toBe('Take B')
  })

  test('AskUserQuestion is pending beside a parallel call, and forks with no call left open', async () => {
    const tools = [
      { name: 'Bash', input: { command: 'ls' } },
      { name: 'AskUserQuestion', input: { questions: QUESTIONS } },
    ]
    const lab = await startLab({
      script: ({ prompt, round }) => (prompt === 'one' && round === 0 ? { text: 'One thing.', tools } : 'Done.'),
    })
    const [terminal, path] = await startInteractive(lab, 'one')
    await terminal.waitFor('Postgres')
    await eventually(() => expect(readFileSync(path, 'utf8')).toContain('"tool_result"'))
    const asking = findQuestion(path)
    expect(asking).toMatchObject({ id: expect.stringMatching(/^toolu_/), text: 'One thing.', questions: QUESTIONS })

    const { sent } = await fork(lab, SESSION, asking)
    expect(sent).toContain('One thing.')
    expect(sent).not.toContain('"tool_use"')

    await terminal.keys('Enter')
    await finished(path, 'Done.')
    expect(readAnswerTo(path, String(asking?.id))).toBe('SQLite')
  })
})
