import { forkRules, type Told } from '../host/fork-rules.ts'
import { readSettings } from '../host/settings.ts'
import { machineContext } from '../machine.ts'
import { type Guard, type GuardOptions, openGuardWith } from '../open.ts'
import { projectFolder } from '../policy/discover.ts'
import { loadPolicy } from '../policy/load.ts'
import { type Choice, chooseWall } from './choose.ts'
import { type ForkWall, noWall, openWall } from './open.ts'
import { usersSandboxIn } from './setting.ts'

/** There is no `wall` where the policy is broken. */
export type WalledGuard = Guard & { wall?: ForkWall }

export async function openWalledGuard(options: GuardOptions, told: Told): Promise<WalledGuard> {
  let wall: ForkWall | undefined
  const guard = await openGuardWith(
    { ...options, fork: true },
    {
      hostRules: context => forkRules(context, told),
      renderWith: async (policy, context, host) => {
        const folders = [projectFolder(context), ...(host?.directories ?? [])]
        wall = await openWall(
          { policy, context, folders, env: process.env },
          usersSandboxIn(told.sources ?? [], process.env),
        )
        return wall.toRun
      },
      amend: (call, verdict) => wall?.amend(call, verdict) ?? verdict,
    },
  )
  return { ...guard, wall }
}

export type WallStatus = { kind: Choice['kind'] } & Pick<ForkWall, 'notes' | 'unmet'>

/** What a fork in `cwd` would get, as far as the settings files tell. It scans nothing. */
export async function describeWall(cwd: string): Promise<WallStatus> {
  const context = machineContext(cwd)
  const choice = await chooseWall(
    context.platform,
    process.env,
    usersSandboxIn(readSettings(context), process.env).state,
  )
  if (choice.kind !== 'none') return { kind: choice.kind, notes: [] }
  const { notes, unmet } = noWall(choice, (await loadPolicy(context)).policy)
  return { kind: 'none', notes, unmet }
}
