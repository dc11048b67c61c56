import type { Context } from '../context.ts'
import { fold } from '../paths/resolve.ts'
import type { DeniedPath, PathPattern } from '../rules/policy.ts'
import { packs } from './builtin-layers.ts'
import { listDenials } from './denials.ts'
import type { Layer } from './layer.ts'
import { compilePattern } from './path-patterns.ts'

/** An exception lifts the denials of its own file. In a trusted file, it lifts those of the packs too. */
export function compileDeniedPaths(layers: Layer[], context: Context): DeniedPath[] {
  const exceptionsOf = (layer: Layer): PathPattern[] =>
    (layer.file.deny?.except ?? [])
      .flatMap((written, index) => compilePattern(written, layer, ['deny', 'except', index], index, context))
      .map(pattern => pattern.map(fold))
  const liftedInPacks = layers.filter(layer => layer.trusted && !layer.builtin).flatMap(exceptionsOf)
  const denialsOf = (layer: Layer): DeniedPath[] => {
    const except = [...exceptionsOf(layer), ...(layer.builtin ? liftedInPacks : [])]
    return listDenials(layer, 'paths').flatMap(({ subject, path, ...denial }, index) =>
      compilePattern(subject, layer, path, index, context).map(written => ({
        ...denial,
        pattern: written.map(fold),
        written,
        except,
      })),
    )
  }
  const denied = layers.flatMap(denialsOf)
  if (denied.length === 0) return []
  return [...denied, ...denialsOf(packs.containers).map(each => ({ ...each, isContainer: true }))]
}
