import { findProgram } from '../../guard/guard.ts'
import { Ended } from '../ending.ts'

/** The absolute path of Claude Code. */
export function findHost(): string {
  const named = process.env.DTREE_CLAUDE
  const host = findProgram(named || 'claude')
  if (!host) throw new Ended('no-host', named && `DTREE_CLAUDE is ${named}`)
  return host
}
