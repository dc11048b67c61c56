import { posix } from 'node:path'
import { limits } from '../limits.ts'
import { refuse, show } from '../verdict.ts'
import { denialOf } from './denied.ts'
import { refusePath, resolvePath } from './resolve.ts'
import type { Scope } from './scope.ts'
import { whySpecial } from './special.ts'

/** `REV:` or `:(magic)`, a stage as in `:2:` or an exclusion as in `:!`, `REV@{10:30}:`, and the range of `-L 1,9:`. */
const beforeTreePath = [/^[^:]*:(?:\([^)]*\))?/, /^:(?:\d:|[!^])/, /^[^}]*\}[^:]*:/, /^.*:/s]
const harmlessDevices = new Set(['/dev/null', '/dev/stdin'])

/** Refuses a path that reaches a special or denied place from any of the directories. Returns where it may end. */
export function checkPath(path: string, scope: Scope): string[] {
  if (harmlessDevices.has(path)) return [path]
  const visit = (parts: string[], absolute: string): void => {
    const why = whySpecial(parts)
    if (why) refusePath(`${show(path)} is ${why}`)
    refuseDenied(path, absolute, scope)
  }
  return spellings(path, scope).map(absolute => {
    if (absolute.length > limits.pathLength) {
      const reason = `the limit for a path is ${limits.pathLength} characters`
      refuse({ code: 'too-long', reason, hint: 'use a shorter path' })
    }
    // Shells, git and realpath drop `name/..` as text, which leads elsewhere when the name is a symlink.
    if (absolute.includes('/..')) resolvePath(posix.normalize(absolute), scope.context, visit)
    // A denial may name a file through a symlink, and the walk leaves that spelling at the link.
    refuseDenied(path, absolute, scope)
    return resolvePath(absolute, scope.context, visit)
  })
}

/** Where changing to `path` may lead. A shell remembers the directory by its spelling, for a later `cd ..`. */
export function enter(path: string, scope: Scope): string[] {
  const spelled = spellings(path, scope).map(absolute => posix.resolve(absolute))
  return unite(spelled, checkPath(path, scope))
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
export function checkRevision(revision: string, scope: Scope): void {
  checkPath(revision, scope)
  for (const prefix of beforeTreePath) {
    if (!prefix.test(revision)) continue
    const inTree = revision.replace(prefix, '')
    // git also looks that part up on disk, to choose its error message or to normalise a pathspec.
    checkPath(inTree, scope)
    for (const directory of checkPath('.', scope)) {
      const parts = directory.split('/')
      for (; parts.length > 0; parts.pop()) refuseDenied(revision, `${parts.join('/')}/${inTree}`, scope)
    }
  }
}

function spellings(path: string, { directories }: Scope): string[] {
  return path.startsWith('/') ? [path] : directories.map(directory => `${directory}/${path}`)
}

/** Matches an absolute path as text, without following its symlinks. */
function refuseDenied(typed: string, absolute: string, { policy, notDenied, spendOnPattern }: Scope): void {
  if (policy.deniedPaths.length === 0 || notDenied.has(absolute)) return
  const denial = denialOf(absolute, policy, spendOnPattern)
  if (denial) {
    const hint = 'go on without it, and name it as an unknown'
    refuse({ code: 'path-denied', reason: `${show(typed)} is denied: ${denial.reason}`, hint, rule: denial.source })
  }
  notDenied.add(absolute)
}
