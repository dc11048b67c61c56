import { posix } from 'node:path'
import type { Context } from '../context.ts'
import { matchesPath } from '../paths/pattern.ts'
import type { PathPattern } from '../rules/policy.ts'
import { packs } from './builtin-layers.ts'
import type { Layer } from './layer.ts'
import { compilePattern } from './path-patterns.ts'

/** All that a fork may read: the project, the built-in places, and what the trusted layers add. */
export function compileReach(layers: Layer[], project: string, context: Context): PathPattern[] {
  const patternsOf = (layer: Layer): PathPattern[] =>
    (layer.file.fork?.read ?? []).flatMap((written, index) =>
      compilePattern(written, layer, ['fork', 'read', index], index, context),
    )
  const names = (path: string): string[] => posix.normalize(path).split('/').filter(Boolean)
  // Where home folders lie in a folder of the system, such as /usr/home, only what is beside them is the system's.
  const besideHome = (pattern: PathPattern): PathPattern[] => {
    if (!matchesPath(pattern, names(context.home), () => {})) return [pattern]
    const folder = pattern.slice(0, -1)
    const others = context
      .list(`/${folder.join('/')}`)
      .filter(({ name }) => name !== names(context.home)[folder.length])
    return others.map(({ name }) => [...folder, name, '**'])
  }
  return [
    [...names(project), '**'],
    ...patternsOf(packs.reach).flatMap(besideHome),
    ...layers.filter(({ trusted }) => trusted).flatMap(patternsOf),
  ]
}
