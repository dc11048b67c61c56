import { openEverydayGuard } from '../everyday/open.ts'
import { hookRules } from '../host/hook-rules.ts'
import type { LogEntry } from '../log/entry.ts'
import { showCall, Tally } from '../log/summary.ts'
import { machineContext } from '../machine.ts'
import { openGuard, openGuardWith } from '../open.ts'
import type { ToolCall, ToolVerdict } from '../tool-call.ts'

export type Flip = { entry: LogEntry; now: ToolVerdict }

export type Replay = {
  judged: number
  flips: Tally<Flip>
  /** Why each of the other entries was left out. */
  leftOut: Tally<string>
}

type Guard = { checkToolCall: (call: ToolCall) => ToolVerdict | Promise<ToolVerdict>; policyError?: string }

/** Judges each logged call again where it was made, with `policy` on top of the layers that are there now. */
export async function replay(entries: AsyncIterable<LogEntry>, policy?: string): Promise<Replay> {
  const guards = new Map<string, Guard>()
  const result: Replay = { judged: 0, flips: new Tally(), leftOut: new Tally() }
  for await (const entry of entries) {
    const { cwd, project, by, tool, input } = entry
    const place = JSON.stringify([cwd, project, by])
    const guard = guards.get(place) ?? (await guardOf(entry, policy))
    guards.set(place, guard)
    const problem = input === undefined ? 'the input was too long to keep' : guard.policyError
    if (problem) {
      result.leftOut.add(problem, problem)
      continue
    }
    const now = await guard.checkToolCall({ tool, input })
    result.judged++
    if (now.allowed !== entry.allowed)
      result.flips.add(JSON.stringify([cwd, tool, showCall(entry), entry.allowed]), { entry, now })
  }
  return result
}

function guardOf({ cwd, project, by }: LogEntry, policy?: string): Promise<Guard> {
  if (by === 'defer') return openEverydayGuard({ cwd, project, policy, dry: true })
  if (by !== 'hook') return openGuard({ cwd, project, policy, fork: by === 'fork' })
  return openGuardWith({ cwd, project, policy }, { hostRules: () => hookRules(machineContext(project ?? cwd)).denials })
}
