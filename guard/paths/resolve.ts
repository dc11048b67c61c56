import type { Context } from '../context.ts'
import { limits } from '../limits.ts'
import { refuse, show } from '../verdict.ts'

/**
 * Walks an absolute path as the kernel would, through `..` and symlinks, and returns where it ends.
 * `visit` sees each step before the file system is asked about it, and stops the walk by throwing.
 */
export function resolvePath(path: string, context: Context, visit: (parts: string[]) => void): string {
  const pending = path.split('/').reverse()
  let parts: string[] = []
  let links = 0
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === '..') parts.pop()
    if (name === '' || name === '.' || name === '..') continue
    parts.push(name)
    visit(parts)
    const target = context.readLink(`/${parts.join('/')}`)
    if (target === undefined) continue
    if (++links > limits.symlinks) refuse({ code: 'path', reason: `${show(path)} goes through too many symlinks` })
    parts = target.startsWith('/') ? [] : parts.slice(0, -1)
    pending.push(...target.split('/').reverse())
  }
  return `/${parts.join('/')}`
}

/** Names as a file system that ignores case and Unicode form compares them, which macOS does by default. */
export function fold(name: string): string {
  return /^[ -~]*$/.test(name) ? name.toLowerCase() : name.normalize('NFKC').toUpperCase().toLowerCase()
}
