import { homedir } from 'node:os'
import { guardCache } from '../guard-cache.ts'
import { Tally } from '../log/summary.ts'
import { machineContext } from '../machine.ts'
import { projectFolder } from '../policy/repository.ts'
import { type Cause, causeOf } from './cause.ts'
import { openEverydayGuard } from './open.ts'

export type Audit = {
  calls: number
  approved: number
  /** The others are left to the agent. */
  denied: number
  /** The commonest first. A call counts under the first thing in it that is refused. */
  refusals: (Cause & { count: number; denied: boolean })[]
}

export function projectAround(cwd: string): string {
  return projectFolder(machineContext(cwd))
}

/** What `hook --defer` would now answer to these shell calls. Nothing is run or written. */
export async function audit(
  calls: Iterable<{ input: unknown; project: string; cwd: string }>,
  warn: (problem: string) => void,
): Promise<Audit> {
  const guardAt = guardCache(openEverydayGuard)
  const problems = new Set<string>()
  const refusals = new Tally<Cause & { denied: boolean }>()
  const totals = { calls: 0, approved: 0, denied: 0 }
  for (const { input, project, cwd } of calls) {
    const guard = await guardAt({ cwd, project, dry: true })
    if (guard.policyError) problems.add(guard.policyError)
    const verdict = await guard.checkToolCall({ tool: 'Bash', input })
    totals.calls++
    if (verdict.allowed) totals.approved++
    else {
      if (verdict.denied) totals.denied++
      const cause = verdict.denied
        ? { code: verdict.code, subject: "a policy's denial", denied: true }
        : { ...causeOf(verdict, Object(input).command, homedir(), guard.policy), denied: false }
      refusals.add(JSON.stringify(cause), cause)
    }
  }
  for (const problem of problems) warn(problem)
  return { ...totals, refusals: refusals.groups.map(({ times, latest }) => ({ count: times, ...latest })) }
}
