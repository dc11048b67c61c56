import { resolve } from 'node:path'
import type { Context } from './context.ts'
import { checksUnder } from './host/checks.ts'
import { forkRules } from './host/fork-rules.ts'
import { insideOnly, layersFrom } from './host/read-rules.ts'
import type { HostRules } from './host/rules.ts'
import { judge, type Render } from './judge.ts'
import { machineContext } from './machine.ts'
import { loadPolicy } from './policy/load.ts'
import type { Policy } from './rules/policy.ts'
import { render } from './shell/render.ts'
import type { ToolCall, ToolVerdict } from './tool-call.ts'
import type { Refusal, Verdict } from './verdict.ts'

export type GuardOptions = {
  /** Where commands start, and where the project's policy is looked for. Default: the current directory. */
  cwd?: string
  /** A directory whose policy applies as well: the one that an agent started in, once it has moved to `cwd`. */
  project?: string
  /** A policy file on top of the other layers. A relative path starts from the current directory, not from `cwd`. */
  policy?: string
  /** Rewrite globs, `~` and simple braces into literal words, and judge those. Then only `run` may be executed. */
  spellOut?: boolean
  /** Judge as a fork does: spelled out, with the secrets pack, a fork's reach, and the rules in Claude Code's settings files. */
  fork?: boolean
  /** Whether `checkToolCall` keeps its verdicts in the local log. */
  log?: boolean
}

export type Guard = {
  check: (command: string) => Verdict
  checkToolCall: (call: ToolCall) => ToolVerdict
  /** What the user should be told about the policy, such as that an untrusted file is partly ignored. */
  notices: string[]
  /** File, line and cause, if a policy or pin file is broken. The guard then refuses everything. */
  policyError?: string
}

/** What the hook and a real fork add to the options that the package offers. */
export type Setup = {
  /** The user's Claude Code rules. If it throws, the guard refuses everything. */
  hostRules?: (context: Context) => HostRules
  /** Chooses how approved commands become the text to run. */
  renderWith?: (policy: Policy, context: Context, host?: HostRules) => Render | Promise<Render>
  /** Has the last word on a tool call, before that is logged. */
  amend?: (call: ToolCall, verdict: ToolVerdict) => ToolVerdict
}

/** Loads the policy layers once, for any number of checks. A broken policy does not make it throw. */
export function openGuard(options: GuardOptions = {}): Promise<Guard> {
  return openGuardWith(options, options.fork ? { hostRules: context => forkRules(context, {}) } : {})
}

export async function openGuardWith(options: GuardOptions, { hostRules, renderWith, amend }: Setup): Promise<Guard> {
  const context = machineContext(options.cwd ?? '.')
  const project = options.project && resolve(options.project)
  let guard: Guard
  let inForce: Policy | undefined
  try {
    // The guard refuses everything on Windows, whose paths the search for settings could not walk.
    const host = context.platform === 'win32' ? undefined : hostRules?.(context)
    const extra = host && layersFrom(host)
    const { policy, notices } = await loadPolicy(context, { ...options, project, extra })
    if (host?.readsOnlyInside) policy.reach = insideOnly(host, context)
    inForce = policy
    const toRun = (await renderWith?.(policy, context, host)) ?? render
    // The glob library is loaded only for those who use it.
    const judgeLine = options.spellOut || options.fork ? (await import('./spell/judge.ts')).judgeSpelledOut : judge
    const { check, checkToolCall } = checksUnder(host?.rules ?? [], policy, context, toRun, judgeLine)
    guard = { check, checkToolCall: amend ? call => amend(call, checkToolCall(call)) : checkToolCall, notices }
  } catch (error) {
    guard = closedGuard((error as Error).message)
  }
  if (!options.log) return guard
  const by = options.fork ? 'fork' : hostRules && 'hook'
  const record = (await import('./log/append.ts')).openLog({ cwd: context.cwd, project, by }, inForce)
  return {
    ...guard,
    checkToolCall: call => {
      const verdict = guard.checkToolCall(call)
      record(call, verdict)
      return verdict
    },
  }
}

function closedGuard(policyError: string): Guard {
  const refusal: Refusal = {
    code: 'policy',
    reason: `the policy is broken: ${policyError}`,
    hint: 'nothing is allowed until the user has repaired it',
  }
  return {
    check: command => ({ allowed: false, command, ...refusal }),
    checkToolCall: () => ({ allowed: false, ...refusal }),
    notices: [],
    policyError,
  }
}

export async function check(command: string, options?: Omit<GuardOptions, 'log'>): Promise<Verdict> {
  return (await openGuard(options)).check(command)
}
