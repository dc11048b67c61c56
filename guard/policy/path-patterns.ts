import type { Context } from '../context.ts'
import { limits } from '../limits.ts'
import { resolvePath } from '../paths/resolve.ts'
import { whySpecial } from '../paths/special.ts'
import type { PathPattern } from '../rules/policy.ts'
import { Refused, refuse, show } from '../verdict.ts'
import { fail, type Layer } from './layer.ts'
import type { KeyPath } from './locate.ts'

/** Each of these would otherwise match something other than what its author meant. */
const mistakes: [RegExp, string][] = [
  [/^!/, '"!" is not supported; list exceptions under deny.except'],
  [/[[{]/, 'only *, ? and ** are wildcards; list each name, and write ? for a bracket or brace in a name'],
  [/\\/, 'separate names with "/"'],
  [/^~[^/]|^\$/, 'only "~/" is expanded; write the path out'],
  [/^\s|\s$/, 'it starts or ends with a space'],
  [/\p{Cc}/u, 'it holds a control character'],
  [/(?:^|\/)\.\.(?:\/|$)/, '".." is not supported; write the path from "/" or "~/"'],
]

/** The absolute patterns, not yet folded, that the `index`th item of one of a layer's lists of paths stands for. */
export function compilePattern(
  written: string,
  layer: Layer,
  path: KeyPath,
  index: number,
  context: Context,
): PathPattern[] {
  if (index === limits.deniedPaths) fail(layer, path, `the limit is ${limits.deniedPaths} denied paths in a file`)
  if (written.length > limits.deniedPathLength) fail(layer, path, `the limit is ${limits.deniedPathLength} characters`)
  const mistake = mistakes.find(([shape]) => shape.test(written))
  if (mistake) fail(layer, path, `${show(written)}: ${mistake[1]}`)
  return spellings(written, layer.root ?? context.cwd, context).map(parts => [...parts, '**'])
}

function spellings(pattern: string, root: string, context: Context): string[][] {
  const parts = split(pattern)
  const fromHome = /^~(?:\/|$)/.test(pattern)
  if (!fromHome && parts.length === 1 && !/^\.?\//.test(pattern)) return [['**', ...parts]]
  const base = split(fromHome ? context.home : pattern.startsWith('/') ? '' : root)
  const rest = parts.slice(Number(fromHome))
  const wild = rest.findIndex(part => /[*?]/.test(part))
  const literal = `/${[...base, ...(wild < 0 ? rest : rest.slice(0, wild))].join('/')}`
  // A command's path is matched with its symlinks resolved, so the pattern's must be too.
  const prefixes = new Set([literal, resolved(literal, context) ?? literal])
  return [...prefixes].map(prefix => [...split(prefix), ...(wild < 0 ? [] : rest.slice(wild))])
}

function split(path: string): string[] {
  return path.split('/').filter(part => part !== '' && part !== '.')
}

/** Undefined where the path leads into /net or a loop, which no command gets through either. */
function resolved(path: string, context: Context): string | undefined {
  try {
    return resolvePath(path, context, parts => {
      const reason = whySpecial(parts)
      if (reason) refuse({ code: 'path', reason })
    })
  } catch (error) {
    if (error instanceof Refused) return undefined
    throw error
  }
}
