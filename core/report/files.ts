import { resolve } from 'node:path'
import type { Finding } from '../tree/events.ts'
import { type FileState, readCited } from './stale.ts'

/** The files that one reply of a fork names, each read once, and only where the fork itself may read it. */
export class NamedFiles {
  readonly cwd: string
  readonly #mayRead: (path: string) => boolean
  readonly #read = new Map<string, FileState | undefined>()

  constructor(cwd: string, mayRead: (path: string) => boolean) {
    this.cwd = cwd
    this.#mayRead = mayRead
  }

  /** Undefined for a refused path, whatever is there: a reply must not learn even whether it exists. */
  read(named: string): FileState | undefined {
    const path = resolve(this.cwd, named)
    if (!this.#read.has(path)) this.#read.set(path, this.#mayRead(path) ? readCited(path) : undefined)
    return this.#read.get(path)
  }

  /** Of each file that has been read so far, for noticing when it changes. So this is taken after the checks. */
  get hashes(): Finding['files'] {
    return [...this.#read].flatMap(([path, file]) => (file ? [{ path, hash: file.hash }] : []))
  }
}
