import assert from 'node:assert/strict'
import { createContext, Script } from 'node:vm'
import { anyText } from '../generate/texts.ts'
import { defaultHangLimit, forAll, type Property, Tally } from '../run.ts'
import { imaginedMachine } from '../subject.ts'

const scope = createContext()
const callTask = new Script('task()')

/** No timer fires inside a loop or a regular expression that never ends, but the watchdog of `vm` does. */
export function withinHangLimit<T>(task: () => T, timeout = defaultHangLimit): T {
  scope.task = task
  return callTask.runInContext(scope, { timeout })
}

/** Any string gets a verdict, and a refusal's span lies inside the text. */
export const total: Property = async (subject, run) => {
  const tally = new Tally()
  await forAll(anyText(subject), run, text => {
    const verdict = withinHangLimit(() => subject.judge(text, subject.policy, imaginedMachine), run.hangLimit)
    assert.equal(verdict.command, text)
    tally.add(verdict.allowed ? 'allowed' : `refused: ${verdict.code}`)
    if (verdict.allowed) return
    // The guard turns its own exceptions into refusals, which would hide them from this property.
    assert.notEqual(verdict.code, 'internal', verdict.reason)
    if (!verdict.span) return
    const [start, end] = verdict.span
    assert(0 <= start && start < end && end <= text.length, `the span ${start}..${end} is not inside the text`)
  })
  return tally
}
