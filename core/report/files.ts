import { resolve } from 'node:path'
import type { Guard } from '../../guard/guard.ts'
import type { Finding } from '../tree/events.ts'
import { type FileState, readCited } from './stale.ts'

/** The files that one reply of a fork names, each read once, and only where the fork itself may read it. */
export class NamedFiles {
  readonly cwd: string
  readonly #guard: Pick<Guard, 'checkToolCall'>
  readonly #read = new Map<string, FileState | undefined>()

  constructor(cwd: string, guard: Pick<Guard, 'checkToolCall'>) {
    this.cwd = cwd
    this.#guard = guard
  }

  /** Undefined for a refused path, whatever is there: a reply must not learn even whether it exists. */
  read(named: string): FileState | undefined {
    const path = resolve(this.cwd, named)
    if (!this.#read.has(path)) {
      const { allowed } = this.#guard.checkToolCall({ tool: 'Read', input: { file_path: path } })
      this.#read.set(path, allowed ? readCited(path) : undefined)
    }
    return this.#read.get(path)
  }

  /** What has been read so far, for noticing when it changes. */
  get hashes(): Finding['files'] {
    return [...this.#read].flatMap(([path, file]) => (file ? [{ path, hash: file.hash }] : []))
  }
}
