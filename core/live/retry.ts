import type { Ending } from '../ending.ts'
import { UserError } from '../errors.ts'
import { thisProcess } from '../store/owner.ts'
import type { Run, Tree } from '../tree/tree.ts'

/** Longer than any keyboard's repeat, and shorter than it takes to read why a job failed. */
const pauseMs = 1000

/** These say nothing of whether the next attempt will fail too. */
const notItsFault: string[] = ['stopped', 'closed', 'interrupted', 'over-budget'] satisfies Ending[]

/** A job that has failed twice in a row starts again only after a pause in the asking, so a held key cannot spend. */
export class RetryBrake {
  #heldBackAt = 0

  /** Throws if it is too soon, and then the pause starts anew. `latest` is the current run of the job that is asked for. */
  requirePause({ runs }: Tree, latest: Run | undefined): void {
    const lastTwo = runs.filter(({ kind, key }) => kind === latest?.kind && key === latest.key).slice(-2)
    const isFailing = lastTwo.length === 2 && lastTwo.every(hasFailedHere)
    const now = Date.now()
    if (!isFailing || now - Math.max(latest?.endedAt ?? 0, this.#heldBackAt) >= pauseMs) return
    this.#heldBackAt = now
    throw new UserError('That has just failed. To try again, wait a second and press once more.')
  }
}

const hasFailedHere = ({ failure, owner }: Run): boolean =>
  owner === thisProcess && failure !== undefined && !notItsFault.includes(failure.ending)
