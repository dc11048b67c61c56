import { join } from 'node:path'
import { type ForkRequest, runFork } from '../../core/fork/run.ts'
import { reportSchema } from '../../core/model/shapes.ts'
import { readAsking } from '../../core/transcript/asking.ts'
import { machineContext } from '../../guard/machine.ts'
import { builtinPolicy } from '../../guard/policy/load.ts'
import { judgeToolCall } from '../../guard/tool-call.ts'
import type { Lab } from './lab.ts'

/** Runs the fork runner itself on a conversation of the lab, asking for the story's report. */
export function forkIn(lab: Lab, session: string, changes: Partial<ForkRequest<unknown>> = {}) {
  return runFork({
    host: join(lab.bin, 'claude'),
    env: { ...lab.env, CLAUDE_CODE_MAX_RETRIES: '1' },
    point: { cwd: lab.project, session, at: readAsking(lab.transcript(session))?.forkAt },
    prompt: '[dtree fork] This is a rehearsal. Suppose that the answer is "SQLite".',
    schema: reportSchema,
    openGuard: async () => ({
      checkToolCall: call => judgeToolCall(call, builtinPolicy(), machineContext(lab.project)),
    }),
    timeoutMs: 100_000,
    maxTurns: 10,
    ...changes,
  })
}
