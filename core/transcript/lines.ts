import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { UserError } from '../errors.ts'

/** `start` is the line's offset in the file. */
export type Line = { bytes: Buffer; start: number }

export type Window = {
  /** Read what lies before this offset; by default, the end of the file. */
  before?: number
  /** Give up after this many bytes. */
  maxBytes?: number
}

const CHUNK_BYTES = 64 * 1024
/** Twice the largest request that the API takes. A longer line cannot just be skipped: it may be the user's answer. */
const MAX_LINE_MB = 64
const NEWLINE = 0x0a

/** A file's lines, last first, read only as far as the caller goes. A missing file has none. */
export function* linesBackwards(
  path: string,
  { before = Infinity, maxBytes = Infinity }: Window = {},
): Generator<Line> {
  let file: number | undefined
  try {
    file = openSync(path, 'r')
    const end = Math.min(before, fstatSync(file).size)
    yield* split(path, file, Math.max(0, end - maxBytes), end)
  } catch (error) {
    if (error instanceof UserError) throw error
    const { code } = error as NodeJS.ErrnoException
    if (code === 'ENOENT') return
    throw new UserError(`Cannot read the transcript ${path} (${code}). Check that it is a file that you may read.`)
  } finally {
    if (file !== undefined) closeSync(file)
  }
}

function* split(path: string, file: number, floor: number, end: number): Generator<Line> {
  let lineEnd = end
  const requireShort = (start: number): void => {
    if (lineEnd - start <= MAX_LINE_MB * 1024 * 1024) return
    throw new UserError(`The transcript ${path} has a line of over ${MAX_LINE_MB} MB, which is dtree's limit.`)
  }
  for (let chunkEnd = end; chunkEnd > floor; chunkEnd -= CHUNK_BYTES) {
    const chunkStart = Math.max(floor, chunkEnd - CHUNK_BYTES)
    const chunk = read(file, chunkStart, chunkEnd)
    for (const start of lineStarts(chunk, chunkStart)) {
      requireShort(start)
      if (lineEnd > start) {
        const inChunk = lineEnd <= chunkEnd
        const bytes = inChunk ? chunk.subarray(start - chunkStart, lineEnd - chunkStart) : read(file, start, lineEnd)
        yield { bytes, start }
      }
      lineEnd = start - 1
    }
    requireShort(chunkStart)
  }
}

function* lineStarts(chunk: Buffer, offset: number): Generator<number> {
  for (let at = chunk.lastIndexOf(NEWLINE); at >= 0; at = chunk.subarray(0, at).lastIndexOf(NEWLINE)) {
    yield offset + at + 1
  }
  if (offset === 0) yield 0
}

function read(file: number, start: number, end: number): Buffer {
  const buffer = Buffer.allocUnsafe(end - start)
  return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, start))
}
