import { expect, test } from 'vitest'
import type { NewEvent } from '../../../../core/tree/events.ts'
import { outcomeOf } from '../../../../frontends/shared/record/outcome.ts'
import { after, ask, confirmed, handed, opened, treeWith } from '../../../core/tree/events.ts'

const closed = (reply?: string): NewEvent => ({ type: 'closed', reply })
const copied = [confirmed('x', 'SQLite\n\nSoon'), ...handed('x', 'copied')]

test.each([
  ['nothing has happened', [], 'unanswered', null, []],
  ['sending failed', [confirmed('x'), ...handed('x', 'failed')], 'unanswered', null, []],
  ['the conversation went on', [closed()], 'closed', null, []],
  ['the plugin sent it', [confirmed('x'), ...handed('x', 'claimed', 'delivered')], 'answered', 'SQLite', ['1.a']],
  ['it was copied', copied, 'confirmed', 'SQLite\n\nSoon', ['1.a']],
  ['it was copied and pasted', [...copied, closed('SQLite\n\nSoon')], 'answered', 'SQLite\n\nSoon', ['1.a']],
  ['the user then typed another', [...copied, closed('postgres.')], 'answered', 'postgres.', ['1.b']],
  ['the reply only mentions an option', [closed('Not SQLite')], 'answered', 'Not SQLite', []],
])('when %s', (_, events, state, answer, chosen) => {
  expect(outcomeOf(treeWith(events))).toEqual({ state, answer, chosen })
})

test("answers in Claude Code's own dialog are matched to their questions", () => {
  const tree = opened({ questions: [ask('Which?', ['X', 'Y, Z']), ask('Extras?', ['Auth', 'X', 'Logs'], true)] })
  expect(outcomeOf(after(tree, closed('Which? Y, Z\nExtras? Auth, Logs'))).chosen).toEqual(['1.b', '2.a', '2.c'])
})
