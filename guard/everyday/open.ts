import { resolve } from 'node:path'
import { everydayRules } from '../host/in-force.ts'
import { layersFrom } from '../host/read-rules.ts'
import { renderForHost } from '../host/render.ts'
import type { HostRules } from '../host/rules.ts'
import type { Render } from '../judge.ts'
import { machineContext } from '../machine.ts'
import { loadPolicy } from '../policy/load.ts'
import { isToolName } from '../rules/names.ts'
import type { Policy } from '../rules/policy.ts'
import type { ToolCall, ToolVerdict } from '../tool-call.ts'
import type { Refusal } from '../verdict.ts'
import { approver } from './approve.ts'
import { findDenial } from './deny.ts'

export type EverydayOptions = {
  cwd: string
  /** Where the agent started. Default: `cwd`. */
  project?: string
  policy?: string
  /** For an agent whose hooks cannot approve. */
  onlyDenies?: boolean
  /** Nothing will be run, so the command to hand back is not made, and no launcher is written. */
  dry?: boolean
}

/** A refusal that is not `denied` leaves the call to the agent's own rules and prompts. */
type EverydayVerdict = ToolVerdict & { denied?: boolean }

type EverydayGuard = {
  checkToolCall: (call: ToolCall) => Promise<EverydayVerdict>
  /** Absent where a file is broken. */
  policy?: Policy
  /** The policy or settings file that is broken, with the cause. Nothing is approved then. */
  policyError?: string
}

const cannotApprove: Refusal = { code: 'tool', reason: "this agent's hooks cannot approve a call" }

/** The guard behind `hook --defer`. A broken file does not make it throw. */
export async function openEverydayGuard(options: EverydayOptions): Promise<EverydayGuard> {
  const context = machineContext(options.cwd)
  const project = resolve(options.project ?? options.cwd)
  const { host, problem } = options.onlyDenies ? {} : hostRulesIn(project)
  const loaded = await loadPolicy(context, { project, policy: options.policy, extra: host && layersFrom(host) }).catch(
    (error: Error) => error,
  )
  if (loaded instanceof Error) return underBrokenPolicy(loaded.message)
  const { policy } = loaded
  const files = loaded.layers.map(({ source }) => source)
  const approve = host && approver(policy, host, context)
  const withoutApproval: Refusal = problem ? { code: 'policy', reason: problem } : cannotApprove

  const checkToolCall = async (call: ToolCall): Promise<EverydayVerdict> => {
    const toRun: Render = approved => (options.dry ? '' : renderForHost(Object(call.input).command, approved))
    const verdict = approve?.(call, toRun) ?? { allowed: false, ...withoutApproval }
    const denial = !verdict.allowed && files.length > 0 && (await findDenial(call, policy, files, context))
    return denial ? { ...denial, allowed: false, denied: true } : verdict
  }
  return { checkToolCall, policy, policyError: problem }
}

function hostRulesIn(project: string): { host?: HostRules; problem?: string } {
  try {
    return { host: everydayRules(machineContext(project)) }
  } catch (error) {
    return { problem: (error as Error).message }
  }
}

/** A broken policy's denials are unknown, and the agent would run many reads unasked. So each tool it governs is denied. */
function underBrokenPolicy(problem: string): EverydayGuard {
  const refusal: Refusal = { code: 'policy', reason: `the policy is broken: ${problem}` }
  return {
    checkToolCall: async ({ tool }) => ({ allowed: false, denied: isToolName(tool), ...refusal }),
    policyError: problem,
  }
}
