import { posix } from 'node:path'
import type { Context } from '../context.ts'
import { limits } from '../limits.ts'
import type { Policy } from '../policy/policy.ts'
import { refuse, show } from '../verdict.ts'
import { matchesPath } from './pattern.ts'
import { fold, resolvePath } from './resolve.ts'
import { whySpecial } from './special.ts'

/** Where a path is judged from: `directories` holds every directory that the command may be in. */
export type Place = { policy: Policy; context: Context; directories: string[] }

const harmlessDevices = new Set(['/dev/null', '/dev/stdin'])

/** Refuses a path that reaches a special or denied place from any of the directories. Returns where it may end. */
export function checkPath(path: string, place: Place): string[] {
  if (harmlessDevices.has(path)) return [path]
  return spellings(path, place).map(absolute => {
    if (absolute.length > limits.pathLength) {
      refuse({ code: 'too-long', reason: `the limit for a path is ${limits.pathLength} characters` })
    }
    return resolvePath(absolute, place.context, parts => {
      const why = whySpecial(parts)
      if (why) refuse({ code: 'path', reason: `${show(path)} is ${why}`, hint: 'read ordinary local files only' })
      refuseDenied(path, parts, place.policy)
    })
  })
}

/** Where changing to `path` may lead. A shell first drops `name/..` as text, then tries the path as it stands. */
export function enter(path: string, place: Place): string[] {
  const logical = spellings(path, place).map(absolute => posix.resolve(absolute))
  for (const directory of logical) checkPath(directory, place)
  return unite(logical, checkPath(path, place))
}

export function unite(some: string[], others: string[]): string[] {
  const all = [...new Set([...some, ...others])]
  if (all.length <= limits.directories) return all
  return refuse({
    code: 'too-long',
    reason: `the command may end up in more than ${limits.directories} directories`,
    hint: 'use absolute paths, or split it into several calls',
  })
}

/** A git revision or pathspec. After a colon comes a path from the repository's root, which may be any ancestor. */
export function checkRevision(revision: string, place: Place): void {
  checkPath(revision, place)
  if (place.policy.deniedPaths.length === 0) return
  for (const colon of new Set([revision.indexOf(':'), revision.lastIndexOf(':')])) {
    if (colon < 0) continue
    const inTree = revision.slice(colon + 1).replace(/^\([^)]*\)/, '')
    for (const directory of checkPath('.', place)) {
      for (let root = directory; root !== '/'; root = posix.dirname(root)) {
        refuseDenied(revision, posix.join(root, inTree).split('/').filter(Boolean), place.policy)
      }
    }
  }
}

function spellings(path: string, { directories }: Place): string[] {
  return path.startsWith('/') ? [path] : directories.map(directory => `${directory}/${path}`)
}

function refuseDenied(typed: string, parts: string[], { deniedPaths }: Policy): void {
  if (deniedPaths.length === 0) return
  const folded = parts.map(fold)
  const denial = deniedPaths.find(({ pattern }) => matchesPath(pattern, folded))
  if (!denial) return
  refuse({
    code: 'path-denied',
    reason: `${show(typed)} is denied: ${denial.reason}`,
    hint: 'go on without it, and name it as an unknown',
    rule: denial.source,
  })
}
