import type { Render } from '../judge.ts'
import { render } from '../shell/render.ts'
import type { ToolCall, ToolVerdict } from '../tool-call.ts'
import { refusalFrom } from '../verdict.ts'
import { bounded, bounds, checkToolFile } from './bounds.ts'
import { bubblewrapWall } from './bubblewrap.ts'
import { chooseWall } from './choose.ts'
import type { Place } from './hidden.ts'
import { hostWall, type UsersSandbox } from './host-sandbox.ts'
import type { Wall } from './wall.ts'

/** The guard's verdict on a call, with `toRun` for the text of an approved line. */
export type JudgeCall = (call: ToolCall, toRun: Render) => ToolVerdict

export type WalledGuard = Omit<Wall, 'launch'> & { checkToolCall: (call: ToolCall) => ToolVerdict }

/** A policy requires the wall, and this machine has none. */
export class WallMissing extends Error {}

/** Far enough past our own limit that the host never moves a command to the background. */
const hostTimeoutMs = 3 * bounds.seconds * 1000

/** The keys under which Claude Code's own tools take a file. */
const fileKeys = ['file_path', 'filePath', 'path']

/** Puts the bounds, and the wall that this machine can give, round the calls that `judge` allows in one fork. */
export async function openWall(judge: JudgeCall, place: Place, users: UsersSandbox = {}): Promise<WalledGuard> {
  const { launch, ...wall } = await buildWall(place, users)

  function check(call: ToolCall): ToolVerdict {
    let leavesHostSandbox: boolean | undefined
    const verdict = judge(call, approved => {
      const launched = launch(approved)
      leavesHostSandbox = launched.leavesHostSandbox
      return bounded(launched.line, place.env)
    })
    if (!verdict.allowed) return verdict
    if (call.tool === 'Bash') {
      const options = { timeout: hostTimeoutMs, ...(leavesHostSandbox && { dangerouslyDisableSandbox: true }) }
      return { ...verdict, input: { ...verdict.input, ...options } }
    }
    for (const path of fileKeys.map(key => verdict.input[key])) {
      if (typeof path === 'string') checkToolFile(path, place.context)
    }
    return verdict
  }

  return {
    ...wall,
    checkToolCall: call => {
      try {
        return check(call)
      } catch (error) {
        return { allowed: false, ...refusalFrom(error) }
      }
    },
  }
}

async function buildWall(place: Place, users: UsersSandbox): Promise<Wall> {
  const choice = await chooseWall(place.context.platform, place.env, users.enabled === true)
  if (choice.kind === 'bubblewrap') return bubblewrapWall(choice.bwrap, place)
  if (choice.kind === 'host') return hostWall(place, users)
  const { wallRequiredBy } = place.policy
  if (wallRequiredBy) throw new WallMissing(`${wallRequiredBy} requires it, but ${choice.why}. ${choice.remedy}`)
  return {
    launch: approved => ({ line: render(approved) }),
    notes: [`This fork ran on the guard alone, with no wall: ${choice.why}. ${choice.remedy}`],
  }
}
