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

export type ForkWall = Omit<Wall, 'launch'> & {
  /** The text for an approved line: confined and bounded. */
  toRun: Render
  /** Finishes the verdict on a call that was judged with `toRun`. It never throws. */
  amend: (call: ToolCall, verdict: ToolVerdict) => ToolVerdict
}

/** A policy requires the wall, and this machine has none. */
export class WallMissing extends Error {}

/** Far enough past our own limit that the host never moves a command to the background. */
const hostTimeoutMs = 3 * bounds.seconds * 1000

/** The keys under which Claude Code's own tools take a file. */
const fileKeys = ['file_path', 'filePath', 'path']

/** The bounds, and the wall that this machine can give, for the calls of one fork. */
export async function openWall(place: Place, users: UsersSandbox = {}): Promise<ForkWall> {
  const { launch, ...wall } = await buildWall(place, users)
  const outsideHostSandbox = new Set<unknown>()
  return {
    ...wall,
    toRun: approved => {
      const { line, leavesHostSandbox } = launch(approved)
      const command = bounded(line, place.env)
      if (leavesHostSandbox) outsideHostSandbox.add(command)
      return command
    },
    amend: ({ tool }, verdict) => {
      if (!verdict.allowed) return verdict
      const { input } = verdict
      if (tool === 'Bash') {
        const leave = outsideHostSandbox.has(input.command) && { dangerouslyDisableSandbox: true }
        return { ...verdict, input: { ...input, timeout: hostTimeoutMs, ...leave } }
      }
      try {
        for (const path of fileKeys.map(key => input[key])) {
          if (typeof path === 'string') checkToolFile(path, place.context)
        }
        return verdict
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
