import type { Context } from '../context.ts'
import type { Policy } from '../rules/policy.ts'
import { builtinDenials, builtinTables } from './builtin.ts'
import { discover, projectFolder } from './discover.ts'
import type { Layer } from './layer.ts'
import type { Loaded } from './layers.ts'
import { packTablesFor } from './pack-tables.ts'

export type LoadOptions = {
  /** A file to add as the top layer. */
  policy?: string
  /** Another directory whose policy applies too. */
  project?: string
  /** Turns on the secrets pack, and limits what may be read. */
  fork?: boolean
  /** Rules that come from no policy file. */
  extra?: Layer[]
}

export function builtinPolicy(): Policy {
  return {
    tables: new Map(builtinTables),
    packTablesFor,
    deniedCommands: new Map(builtinDenials),
    deniedPaths: [],
    deniedTools: new Map(),
  }
}

/** The policy in force in `context.cwd`. Throws where any of its files is broken. */
export async function loadPolicy(
  context: Context,
  { policy, project, fork, extra = [] }: LoadOptions = {},
): Promise<Loaded> {
  // The guard refuses everything on Windows, whose paths the search could not walk.
  const places = context.platform === 'win32' ? [] : new Set([project ?? context.cwd, context.cwd])
  const all = [...places].flatMap(cwd => discover({ ...context, cwd }, policy))
  const found = [...new Map(all.map(each => [JSON.stringify(each), each])).values()]
  if (found.length + extra.length === 0 && !fork) return { policy: builtinPolicy(), layers: [], notices: [] }
  // Loading zod and the TOML parser takes longer than all the rest of a check.
  const { loadLayers } = await import('./layers.ts')
  return loadLayers(found, context, extra, fork ? { project: projectFolder(context) } : undefined)
}
