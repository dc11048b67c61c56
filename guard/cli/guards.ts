import { resolve } from 'node:path'
import { type Guard, type GuardOptions, openGuard } from '../open.ts'
import { printError, printNotices } from './output.ts'

/** A guard holds its whole policy, so a stream of ever new directories must not keep them all. */
const kept = 64

/** The guard of each directory, under the policy files that apply there. What it has to say is printed once. */
export class Guards {
  metBrokenPolicy = false
  readonly #start: string
  readonly #options: GuardOptions
  readonly #open = new Map<string, Guard>()
  readonly #said = new Set<string>()

  constructor(start: string, options: GuardOptions) {
    this.#start = start
    this.#options = options
  }

  async in(directory: string): Promise<Guard> {
    const cwd = resolve(this.#start, directory)
    const known = this.#open.get(cwd)
    if (known) return known
    const guard = await openGuard({ ...this.#options, cwd })
    if (this.#open.size === kept) this.#open.clear()
    this.#open.set(cwd, guard)
    printNotices(guard.notices.filter(notice => this.#isNew(notice)))
    if (guard.policyError && this.#isNew(guard.policyError)) printError(guard.policyError)
    this.metBrokenPolicy ||= guard.policyError !== undefined
    return guard
  }

  #isNew(message: string): boolean {
    return !this.#said.has(message) && Boolean(this.#said.add(message))
  }
}
