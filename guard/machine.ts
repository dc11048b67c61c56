import { lstatSync, readlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import type { Context } from './context.ts'

/** A command that met one of these on the way to a file would stop there too. */
const unreachable = new Set(['ENOTDIR', 'EACCES', 'ENAMETOOLONG'])

function readLink(path: string): string | undefined {
  try {
    if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return undefined
  } catch (error) {
    if (unreachable.has((error as NodeJS.ErrnoException).code ?? '')) return undefined
    throw error
  }
  // A target that is not UTF-8 would be followed under another name than its own.
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readlinkSync(path, 'buffer'))
}

export function machineContext(cwd: string): Context {
  return { cwd: resolve(cwd), home: homedir(), platform: process.platform, readLink }
}
