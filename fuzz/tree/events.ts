import fc from 'fast-check'
import type { NewEvent } from '../../core/tree/events.ts'
import { resultOf } from './results.ts'
import { just } from './steps.ts'

// Well-formed events in any order, sensible or not. Few names, so that they often meet.

const key = just('1', '1', '1.a', '1.a', '1.a', '1.b', '1.a.a', '1.a.a', '1.a.a.b', '1.d', '1.a+b', '2', '2.a')
const run = fc.nat(7).map(String)
const kind = just('gate', 'explain', 'analyse', 'explore', 'explore', 'explore', 'explore', 'ask', 'ask', 'conclude')
const id = just('x', 'y')
const usage = { input: 1, cacheRead: 0, cacheWrite: 0, output: 1 }

const queued = fc.record({ type: just('queued'), run, kind, key, owner: id, question: just('Why?', 'Why?', undefined) })
const result = fc.tuple(fc.record({ id: run, kind }), fc.boolean()).map(([of, hasNext]) => resultOf(of, hasNext, []))
const state = just('claimed', 'claimed', 'delivered', 'failed', 'withdrawn', 'copied', 'filled')

const event: fc.Arbitrary<NewEvent> = fc.oneof(
  { weight: 8, arbitrary: queued },
  { weight: 12, arbitrary: result },
  { weight: 3, arbitrary: fc.record({ type: just('handed'), id, state }) },
  fc.record({ type: just('started'), run }),
  fc.record({ type: just('called'), run, call: just({ tool: 'Read', subject: '' }) }),
  fc.record({ type: just('spent'), run, usage: just(usage) }),
  fc.record({ type: just('failed'), run, ending: just('stopped'), message: just('') }),
  fc.record({ type: just('added'), key, label: fc.string({ minLength: 1 }) }),
  fc.record({ type: just('given', 'given', 'retracted'), text: id }),
  fc.record({ type: just('listening'), owner: fc.option(id) }),
  id.map((name): NewEvent => ({ type: 'confirmed', answer: { id: name, text: name, picks: [] } })),
  fc.record({ type: just('closed', 'reopened', 'reopened') }),
)

const explained: NewEvent[] = [
  { type: 'queued', run: 'first', kind: 'explain', key: '1', owner: 'x' },
  resultOf({ id: 'first', kind: 'explain' }, true, []),
]

export const logs: fc.Arbitrary<NewEvent[]> = fc
  .tuple(just(explained, explained, []), fc.noBias(fc.array(event, { minLength: 30, maxLength: 200, size: 'max' })))
  .map(([start, rest]) => [...start, ...rest])
