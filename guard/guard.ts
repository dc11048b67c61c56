// The door through which the rest of dtree reaches the guard. Unlike index.ts, it promises nothing to other programs.
// The tables and the shell parser load on first use, so that a screen does not wait for them.

import type { Told } from './host/fork-rules.ts'
import type { Settings } from './host/settings.ts'
import type { Guard, GuardOptions } from './open.ts'
import type { WalledGuard, WallStatus } from './wall/guard.ts'

export { skipWasmOptimiser } from './cli/one-shot.ts'
export type { Audit } from './everyday/audit.ts'
export type { ParentRules } from './host/fork-rules.ts'
export { managedFolder } from './host/managed.ts'
export { printable, printableJson } from './printable.ts'
export { quote } from './shell/quote.ts'
export type { ToolVerdict } from './tool-call.ts'
export { refusalFrom } from './verdict.ts'
export { findProgram } from './wall/programs.ts'
export { replaceFile, whyIncomplete, writeAll, writeNewFile } from './write.ts'
export { stateDirectory } from './xdg.ts'
export type { Guard, WalledGuard }

export async function openGuard(options?: GuardOptions): Promise<Guard> {
  return (await import('./open.ts')).openGuard(options)
}

/** A fork's guard, under the Claude Code rules in the settings files and in `told`. */
export async function openGuardAsFork(options: GuardOptions, told: Told): Promise<Guard> {
  const { forkRules } = await import('./host/fork-rules.ts')
  const { openGuardWith } = await import('./open.ts')
  return openGuardWith({ ...options, fork: true }, { hostRules: context => forkRules(context, told) })
}

/** The same for the calls that a fork really makes, with the wall and the bounds round them. */
export async function openWalledGuard(options: GuardOptions, told: Told): Promise<WalledGuard> {
  return (await import('./wall/guard.ts')).openWalledGuard(options, told)
}

export const loadAudit = (): Promise<typeof import('./everyday/audit.ts')> => import('./everyday/audit.ts')

export async function describeWall(cwd: string): Promise<WallStatus> {
  return (await import('./wall/guard.ts')).describeWall(cwd)
}

/** The settings files that Claude Code reads in `cwd`, the weakest first. */
export async function readHostSettings(cwd: string): Promise<Settings[]> {
  const { machineContext } = await import('./machine.ts')
  return (await import('./host/settings.ts')).readSettings(machineContext(cwd))
}

/** A guard on the built-in tables alone, whatever policies the user has. */
export async function openBuiltinGuard(cwd: string): Promise<Pick<Guard, 'checkToolCall'>> {
  const { machineContext } = await import('./machine.ts')
  const { builtinPolicy } = await import('./policy/load.ts')
  const { judgeToolCall } = await import('./tool-call.ts')
  const policy = builtinPolicy()
  return { checkToolCall: call => judgeToolCall(call, policy, machineContext(cwd)) }
}
