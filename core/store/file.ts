import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync, readSync } from 'node:fs'
import { dirname } from 'node:path'

const newline = 10

function withFile<T>(path: string, flags: string, use: (file: number, size: number) => T): T {
  const file = openSync(path, flags, 0o600)
  try {
    return use(file, fstatSync(file).size)
  } finally {
    closeSync(file)
  }
}

function readBytes(file: number, from: number, length: number): Buffer {
  const bytes = Buffer.alloc(length)
  return bytes.subarray(0, readSync(file, bytes, 0, length, from))
}

/** One append, so that two writers never interleave. A torn last line is ended first, and costs only itself. */
export function appendLine(path: string, line: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  withFile(path, 'a+', (file, size) => {
    const isTorn = size > 0 && readBytes(file, size - 1, 1)[0] !== newline
    appendFileSync(file, `${isTorn ? '\n' : ''}${line}\n`)
  })
}

/** The whole lines after byte `from`. A last line without its newline may still be being written. */
export function readLines(path: string, from: number): { lines: string[]; end: number } {
  try {
    const bytes = withFile(path, 'r', (file, size) => readBytes(file, from, Math.max(0, size - from)))
    const length = bytes.lastIndexOf(newline) + 1
    return { lines: bytes.toString('utf8', 0, length).split('\n').filter(Boolean), end: from + length }
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return { lines: [], end: from }
    throw error
  }
}
