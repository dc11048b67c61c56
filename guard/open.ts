import { judge } from './judge.ts'
import { machineContext } from './machine.ts'
import { loadPolicy } from './policy/load.ts'
import { judgeToolCall, type ToolCall, type ToolVerdict } from './tool-call.ts'
import type { Verdict } from './verdict.ts'

export type GuardOptions = {
  /** Where commands start, and where the project's policy is looked for. Default: the current directory. */
  cwd?: string
  /** A policy file on top of the other layers. */
  policy?: string
}

export type Guard = {
  check: (command: string) => Verdict
  checkToolCall: (call: ToolCall) => ToolVerdict
}

/** Loads the policy layers once, for any number of checks. */
export async function openGuard(options: GuardOptions = {}): Promise<Guard> {
  const context = machineContext(options.cwd ?? '.')
  const policy = await loadPolicy(context, options.policy)
  return {
    check: command => judge(command, policy, context),
    checkToolCall: call => judgeToolCall(call, policy, context),
  }
}

export async function check(command: string, options?: GuardOptions): Promise<Verdict> {
  return (await openGuard(options)).check(command)
}
