import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { UserError } from '../errors.ts'

/** The real path of `cwd` comes last. At a repository's root, its worktrees come before: `claude -w` works in one. */
export function directoriesOf(cwd: string): string[] {
  const root = ifPresent(cwd, () => realpathSync.native(cwd)) ?? cwd
  const worktrees = join(root, '.git', 'worktrees')
  const links = namesIn(worktrees).flatMap(name => {
    const path = join(worktrees, name, 'gitdir')
    return ifPresent(path, () => resolve(worktrees, name, readFileSync(path, 'utf8').trim())) ?? []
  })
  return [...links.filter(link => existsSync(link)).map(link => dirname(link)), root]
}

export function namesIn(folder: string, recursive = false): string[] {
  return ifPresent(folder, () => readdirSync(folder, { recursive, encoding: 'utf8' })) ?? []
}

export function ifPresent<Value>(path: string, read: () => Value): Value | undefined {
  try {
    return read()
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined
    throw new UserError(`Cannot read ${path} (${code}). Check its permissions and CLAUDE_CONFIG_DIR.`)
  }
}
