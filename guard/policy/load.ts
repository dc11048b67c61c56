import type { Context } from '../context.ts'
import { builtinDenials, builtinTables } from './builtin.ts'
import { discover } from './discover.ts'
import type { FileLayer } from './layers.ts'
import type { Policy } from './policy.ts'

export type Loaded = {
  policy: Policy
  /** The files on top of the built-in tables, lowest first. */
  layers: FileLayer[]
  /** What the user should be told, such as that part of a file is ignored. */
  notices: string[]
  /** The organisation's file, if it forbids widening. */
  lockedBy?: string
}

export function builtinPolicy(): Policy {
  return {
    tables: new Map(builtinTables),
    deniedCommands: new Map(builtinDenials),
    deniedPaths: [],
    deniedTools: new Map(),
  }
}

/** The policy in force in `context.cwd`, and that of `project` with it. Throws where any of its files is broken. */
export async function loadPolicy(context: Context, policyFile?: string, project?: string): Promise<Loaded> {
  // The guard refuses everything on Windows, whose paths the search could not walk.
  const places = context.platform === 'win32' ? [] : new Set([project ?? context.cwd, context.cwd])
  const all = [...places].flatMap(cwd => discover({ ...context, cwd }, policyFile))
  const found = [...new Map(all.map(each => [JSON.stringify(each), each])).values()]
  if (found.length === 0) return { policy: builtinPolicy(), layers: [], notices: [] }
  // Loading zod and the TOML parser takes longer than all the rest of a check.
  const { loadLayers } = await import('./layers.ts')
  return loadLayers(found, context)
}
