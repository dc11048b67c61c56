import { writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { readLeaf } from '../../../core/transcript/current-branch.ts'
import { findQuestion, openQuestions } from '../../../core/transcript/find-question.ts'
import { readAnswerTo } from '../../../core/transcript/past-questions.ts'
import {
  ask,
  attachment,
  block,
  call,
  fileOf,
  jsonLines,
  QUESTIONS,
  type Row,
  result,
  say,
  scratchFolder,
  system,
  transcript,
  user,
} from './records.ts'

const TURN = [user('u', 'Plan it'), say('a', 'A or B?'), attachment('t1'), system('t2', 'turn_duration')]
const ASKING = { id: 'a', text: 'A or B?', forkAt: 't2', model: 'opus' }
const NOTIFICATION = user('n', '<task-notification>done</task-notification>')
const thinking = (uuid: string): Row => block(uuid, { type: 'thinking', thinking: 'Hm' })

describe('a closing reply', () => {
  test('is the whole of its last message and no more', () => {
    const earlier = [user('u', 'Go'), say('a1', 'Looking.'), call('a2', 'x'), result('r', 'x')]
    const path = transcript(...earlier, thinking('b1'), say('b2', 'Two ways.'), say('b3', 'Which?'))
    expect(findQuestion(path)).toEqual({ id: 'b3', text: 'Two ways.\n\nWhich?', forkAt: 'b3', model: 'opus' })
  })

  test.each<[string, ...Row[]]>([
    ['a local command', system('x', 'local_command'), attachment('y')],
    [
      'a local command as user records',
      user('x', '<command-name>/cost</command-name>'),
      user('y', '<local-command-stdout>1'),
    ],
    ['a ! command', user('x', '<bash-input>ls</bash-input>'), user('y', '<bash-stdout>a</bash-stdout>')],
    ['a task notification', NOTIFICATION, attachment('y')],
    ['a message from another agent', user('x', 'Hello', { origin: { kind: 'peer' } })],
    ['a meta record', user('x', 'Caveat', { isMeta: true })],
    ['a bare reminder', user('x', '<system-reminder>Hm</system-reminder>')],
    ['an attachment after the turn', attachment('x')],
    ['a summary while away', system('x', 'away_summary')],
    ['the filler of a resume', say('x', 'No response requested.', { model: '<synthetic>' })],
    ['a subagent', user('x', 'Search', { isSidechain: true }), { type: 'progress', uuid: 'y' }],
    ['bookkeeping', '{"type":"last-prompt","leafUuid":"u"}', '{"type":"new","data":{"uuid":"z"}}'],
    ['broken lines', '{"type":"user","uuid":"x","mess', '', 'null', '["uuid"]', '\0\0'],
    ['a line of 3 MB', user('x', 'é'.repeat(1_500_000), { isMeta: true })],
    ['a missing parent', system('x', 'local_command', { parentUuid: 'gone' })],
    ['a parent that is itself', system('x', 'local_command', { parentUuid: 'x' })],
    ['a time that goes backwards', system('x', 'local_command', { timestamp: '1999-01-01T00:00:00Z' })],
    [
      'a compaction',
      system('x', 'compact_boundary', { parentUuid: null, logicalParentUuid: 't2' }),
      user('y', 'Summary', { isCompactSummary: true }),
    ],
    ['a rewind to it', user('v', 'A'), say('b', 'Done.'), system('x', 'local_command', { parentUuid: 't2' })],
  ])('is unchanged by %s', (_, ...rows) => {
    expect(findQuestion(transcript(...TURN, ...rows))).toEqual(ASKING)
  })

  test.each<[string, ...Row[]]>([
    ['a prompt', user('x', 'A')],
    ['a prompt after a reminder', user('x', [{ type: 'text', text: '<system-reminder>Hm</system-reminder>\nA' }])],
    ['a picture', user('x', [{ type: 'image' }])],
    ['a prompt that looks like a command', user('x', '<bash-input> is what?', { origin: { kind: 'human' } })],
    ['a prompt with a field of a new type', user('x', 'A', { origin: 7, isMeta: 'no' })],
    ['a command that prompts', user('x', '<command-message>fix</command-message>'), user('y', 'Fix', { isMeta: true })],
    ['text before a tool call', user('x', 'A'), say('b', 'Shall I look?', { stop_reason: 'tool_use' })],
    ['thinking', user('x', 'A'), thinking('b')],
    ['an API error', NOTIFICATION, say('b', 'API Error: 500', { model: '<synthetic>' })],
    ['an interruption', user('x', 'A'), say('b', 'Half a'), user('y', '[Request interrupted by user]')],
    ['a rewind to the start', system('x', 'local_command', { parentUuid: null })],
  ])('is not waiting after %s', (_, ...rows) => {
    expect(findQuestion(transcript(...TURN, ...rows))).toBeUndefined()
  })

  test('is read from a last line without its newline, with a string for content', () => {
    const path = fileOf(jsonLines([user('u', 'Go'), say('a', '', { content: 'Which?' })]).trimEnd())
    expect(findQuestion(path)?.text).toBe('Which?')
  })

  test.each<[string, ...Row[]]>([
    ['a tool call', call('b', 'x')],
    ['a tool result', call('b', 'x'), result('r', 'x')],
  ])('is the only open question while the reply to a notification has got to %s', (_, ...rows) => {
    expect([...openQuestions(transcript(...TURN, NOTIFICATION, ...rows))]).toEqual([ASKING])
  })

  test('stays open behind a reply to a notification, until the person speaks', () => {
    const rows = [...TURN, NOTIFICATION, call('b', 'x'), result('r', 'x')]
    const ids = (...more: Row[]): string[] => [...openQuestions(transcript(...rows, ...more))].map(({ id }) => id)
    const queued = attachment('q', { type: 'queued_command', commandMode: 'prompt', prompt: 'A' })
    expect(ids(say('c', 'The build passed.'))).toEqual(['c', 'a'])
    expect(ids(queued, say('c', 'Doing A.'))).toEqual(['c'])
  })
})

describe('AskUserQuestion', () => {
  test.each<[string, string, ...Row[]]>([
    ['alone', 'u', ask('a', 'q')],
    ['after text', 'a2', thinking('a1'), say('a2', 'So.'), ask('a3', 'q')],
    ['after thinking', 'u', thinking('a1'), ask('a2', 'q')],
    ['in a later round', 'r', call('a', 'x'), result('r', 'x'), ask('b', 'q')],
    ['off the chain of a sibling', 'u', call('a1', 'x'), ask('a2', 'q'), result('r', 'x', { parentUuid: 'a1' })],
    [
      'behind a hook of a sibling',
      'u',
      call('a1', 'x'),
      ask('a2', 'q'),
      { type: 'attachment', uuid: 'h', parentUuid: 'a1' },
    ],
    ['with a result between blocks', 'a1', say('a1', 'So.'), call('a2', 'x'), result('r', 'x'), ask('a3', 'q')],
    ['after an answered one', 'u', ask('a1', 'p'), ask('a2', 'q'), result('r', 'p', { parentUuid: 'a1' })],
  ])('is pending %s', (_, forkAt, ...rows) => {
    expect(findQuestion(transcript(user('u', 'Go'), ...rows))).toMatchObject({ id: 'q', forkAt, questions: QUESTIONS })
  })

  test('is not pending once answered, or when malformed', () => {
    expect(findQuestion(transcript(user('u', 'Go'), ask('a', 'q'), result('r', 'q')))).toBeUndefined()
    expect(findQuestion(transcript(user('u', 'Go'), ask('a', 'q', 'text')))).toBeUndefined()
  })

  test('is left to Claude Code when it has more questions than a tree can store', () => {
    const asking = (count: number) => findQuestion(transcript(ask('a', 'q', Array(count).fill(QUESTIONS[0]))))
    expect(asking(9)?.questions).toHaveLength(9)
    expect(asking(10)).toBeUndefined()
  })

  test('keeps a preview, also under its earlier name', () => {
    const options = [
      { label: 'A', markdown: '# A' },
      { label: 'B', preview: '# B' },
    ]
    const path = transcript(ask('a', 'q', [{ question: 'Which?', options }]))
    expect(findQuestion(path)?.questions?.[0]?.options).toEqual([
      { label: 'A', description: '', preview: '# A' },
      { label: 'B', description: '', preview: '# B' },
    ])
  })
})

describe('readAnswerTo', () => {
  const answered = (answers: object): Row => result('r', 'q', { toolUseResult: { answers } })
  const command =
    '<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>b</command-args>'

  test.each<[string, string | undefined, ...Row[]]>([
    ['a', undefined, NOTIFICATION],
    ['a', 'B', NOTIFICATION, user('v', 'B'), say('b', 'Done.'), user('w', 'Thanks')],
    ['a', 'B', user('v', 'A'), say('b', 'Done.'), user('w', 'B', { parentUuid: 't2' })],
    ['a', '/fix b', user('v', command)],
    ['unknown', undefined, user('v', 'B')],
    ['q', 'SQLite', ask('b', 'q'), answered({ 'Which?': 'SQLite' })],
    [
      'q',
      'Which? SQLite\nExtras? Auth, Logs',
      ask('b', 'q'),
      answered({ 'Which?': 'SQLite', 'Extras?': 'Auth, Logs' }),
    ],
    [
      'q',
      'Neither',
      ask('b', 'q'),
      result('r', 'q', { toolUseResult: 'User rejected tool use' }),
      user('v', 'Neither'),
    ],
  ])('to %s finds %j', (id, answer, ...rows) => {
    expect(readAnswerTo(transcript(...TURN, ...rows), id)).toBe(answer)
  })
})

test('the leaf is the newest record of the main conversation', () => {
  expect(readLeaf(transcript(...TURN, user('x', 'Search', { isSidechain: true }), '{"type":"mode"}'))).toBe('t2')
})

test('a missing file is empty, and an unreadable one is a clear error', () => {
  expect(findQuestion(`${scratchFolder()}/none.jsonl`)).toBeUndefined()
  expect(() => findQuestion(`${fileOf('')}/below`)).toThrow(/^Cannot read the transcript .*ENOTDIR/)
})

test('no bytes before a turn change its question, and none after it throw', () => {
  const path = fileOf('')
  const fields = fc.constantFrom('message', 'parentUuid', 'origin', 'attachment', 'toolUseResult', 'subtype')
  const odd = fc
    .tuple(fc.constantFrom('user', 'assistant', 'attachment', 'system'), fc.dictionary(fields, fc.jsonValue()))
    .map(([type, rest]) => Buffer.from(`\n${JSON.stringify({ type, uuid: 'x', ...rest })}\n`))
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.uint8Array(), odd)), noise => {
      const turn = Buffer.from(`\n${jsonLines(TURN)}`)
      writeFileSync(path, Buffer.concat([...noise, turn]))
      expect(findQuestion(path)).toEqual(ASKING)
      writeFileSync(path, Buffer.concat([turn, ...noise]))
      expect(() => [...openQuestions(path), readAnswerTo(path, 'a')]).not.toThrow()
    }),
  )
})

test('a prompt that is interrupted before any reply is taken back, and one interrupted later stands', () => {
  const asked = [user('u', 'Go'), say('a', 'A or B?'), user('v', 'A'), attachment('t')]
  const stop = user('i', '[Request interrupted by user]')
  expect(findQuestion(transcript(...asked, stop, attachment('z')))).toMatchObject({ id: 'a', forkAt: 'a' })
  expect(readAnswerTo(transcript(...asked, stop, user('w', 'B')), 'a')).toBe('B')
  expect(findQuestion(transcript(...asked, say('b', 'Doing A'), stop))).toBeUndefined()
  expect(readAnswerTo(transcript(...asked, say('b', 'Doing A'), stop, user('w', 'B')), 'a')).toBe('A')
})
