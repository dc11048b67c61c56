import { accessSync, constants, statSync } from 'node:fs'
import { delimiter, isAbsolute, join, resolve } from 'node:path'
import { Ended } from '../ending.ts'

/** The first executable of that name on PATH. A relative entry would let a repository supply its own. */
export function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute)
  const candidates = name.includes('/') ? [resolve(name)] : folders.map(folder => join(folder, name))
  return candidates.find(path => {
    try {
      accessSync(path, constants.X_OK)
      return statSync(path).isFile()
    } catch {
      return false
    }
  })
}

/** The absolute path of Claude Code. */
export function findHost(): string {
  const named = process.env.DTREE_CLAUDE
  const host = findProgram(named || 'claude')
  if (!host) throw new Ended('no-host', named && `DTREE_CLAUDE is ${named}`)
  return host
}
