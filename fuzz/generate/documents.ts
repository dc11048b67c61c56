import fc from 'fast-check'
import type { Decision, Report } from '../../core/tree/reply-schemas.ts'
import { reshaped } from './bytes.ts'
import { inOrder, pieceOf, weighted } from './pick.ts'

export const jsonPiece = fc.oneof(
  fc.constantFrom(...'\n\r\0\ufeff []{}",:\\'),
  pieceOf('{" {"a": "__proto__": null 1e999 \\ud800 ``` "uuid" <system-reminder>'),
)

function oftenReshaped(document: fc.Arbitrary<unknown>): fc.Arbitrary<string> {
  return weighted([2, document], [1, reshaped(document, fc.jsonValue({ maxDepth: 2 }))]).map(each =>
    JSON.stringify(each),
  )
}

const decision: Decision = {
  question: 'A or B?',
  context: 'a } in a string',
  options: [{ label: 'A', meaning: 'a', leadsTo: 'a', pros: ['a'], cons: [], reversible: 'yes' }],
  recommendation: { label: 'A', why: 'a' },
}
const report: Report = {
  outcome: 'a',
  steps: ['a'],
  changes: [{ path: 'a', what: 'a' }],
  evidence: [{ path: 'a', line: 1, quote: 'a', claim: 'a' }],
  risks: [],
  unknowns: [],
  reversible: 'no',
  next: decision,
}

export const reply = inOrder(
  fc.constantFrom('', '```json\n', 'Here {it} is: '),
  oftenReshaped(fc.constantFrom<unknown>(decision, report)),
  fc.constantFrom('', '\n```'),
)

const questions = [{ question: 'A or B?', options: [{ label: 'A' }, { label: 'B' }] }]
const assistant = (block: object) => ({ type: 'assistant', message: { id: 'm', model: 'm', content: [block] } })
const body = fc.constantFrom<object>(
  assistant({ type: 'text', text: 'A or B?' }),
  assistant({ type: 'thinking' }),
  assistant({ type: 'tool_use', id: 't', name: 'AskUserQuestion', input: { questions } }),
  { type: 'user', message: { content: 'go on' } },
  { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 't' }] }, toolUseResult: { answers: {} } },
  { type: 'attachment', attachment: { type: 'queued_command', commandMode: 'prompt', prompt: 'a' } },
  { type: 'system', subtype: 'turn_duration' },
  { type: 'system', subtype: 'compact_boundary', logicalParentUuid: 'u1' },
)
// So few ids that records repeat them, and name each other in circles.
const id = pieceOf('u1 u2 u3 u4')
const record = fc.tuple(id, fc.option(id), body).map(([uuid, parentUuid, rest]) => ({ uuid, parentUuid, ...rest }))

export const transcript = fc.array(oftenReshaped(record), { maxLength: 8 }).map(lines => `${lines.join('\n')}\n`)
