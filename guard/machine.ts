import { type Dirent, lstatSync, opendirSync, readdirSync, readlinkSync, type Stats } from 'node:fs'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import type { Context, FileKind } from './context.ts'

function readLink(path: string, cwd: string): string | undefined {
  try {
    if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return undefined
  } catch (error) {
    // A command would stop at these two as well. It gets past a path that is too long for us, link by link.
    const { code } = error as NodeJS.ErrnoException
    if (code !== 'ENOTDIR' && code !== 'EACCES') throw error
    // From a directory below a closed one, relative paths work where ours do not, so then this throws too.
    lstatSync(cwd, { throwIfNoEntry: false })
    return undefined
  }
  // A target that is not UTF-8 would be followed under another name than its own.
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readlinkSync(path, 'buffer'))
}

function kind(entry: Dirent | Stats): FileKind {
  if (entry.isDirectory()) return 'folder'
  return entry.isFile() ? 'file' : 'other'
}

/** What is closed to us is closed to the command too. */
function ifOpen<T>(look: () => T): T | undefined {
  try {
    return look()
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EACCES'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined
    throw error
  }
}

function firstEntries(folder: string, count: number): Dirent[] {
  const entries: Dirent[] = []
  const directory = opendirSync(folder, { bufferSize: 256 })
  try {
    for (let entry = directory.readSync(); entry && entries.length < count; entry = directory.readSync()) {
      entries.push(entry)
    }
    return entries
  } finally {
    directory.closeSync()
  }
}

export function machineContext(directory: string): Context {
  const cwd = resolve(directory)
  return {
    cwd,
    home: homedir(),
    platform: process.platform,
    readLink: path => readLink(path, cwd),
    kindOf: path => ifOpen(() => kind(lstatSync(path))),
    list: (folder, atMost) =>
      ifOpen(() => (atMost ? firstEntries(folder, atMost) : readdirSync(folder, { withFileTypes: true })))?.map(
        entry => ({
          name: entry.name,
          kind: kind(entry),
        }),
      ) ?? [],
  }
}
