import fc from 'fast-check'
import type { Subject } from './subject.ts'

export type Run = {
  count: number
  seed: number
  shrink?: boolean
  /** Milliseconds after which one case counts as never ending. */
  hangLimit?: number
}

/** Resolves with what it measured, or rejects with the seed and the shrunk case. */
export type Property = (subject: Subject, run: Run) => Promise<Tally>

export const defaultHangLimit = 30_000
/** Each step in shrinking a hang costs the whole hang limit. */
const shrinkLimit = 90_000

export class Tally extends Map<string, number> {
  /** For a count of things that went unchecked, which they were. */
  readonly notes = new Map<string, string[]>()

  note(name: string, which: string): void {
    const known = this.notes.get(name) ?? []
    if (known.includes(which)) return
    this.notes.set(name, [...known, which])
    this.add(name)
  }

  add(name: string): void {
    this.set(name, this.of(name) + 1)
  }

  of(name: string): number {
    return this.get(name) ?? 0
  }
}

export async function forAll<T>(cases: fc.Arbitrary<T>, run: Run, holds: (each: T) => void | Promise<void>) {
  let shrinkUntil = Infinity
  const attempt = async (each: T) => {
    if (Date.now() > shrinkUntil) return
    try {
      await holds(each)
    } catch (error) {
      if (!fc.PreconditionFailure.isFailure(error)) shrinkUntil = Math.min(shrinkUntil, Date.now() + shrinkLimit)
      throw error
    }
  }
  const details = await fc.check(fc.asyncProperty(cases, attempt), {
    numRuns: run.count,
    seed: run.seed,
    endOnFailure: run.shrink === false,
  })
  if (!details.failed) return
  if (!details.counterexample) throw new Error(`seed ${run.seed}: the guard refuses almost every generated command`)
  const cause = details.errorInstance
  throw new Error(
    [
      `seed ${run.seed}, case ${details.numRuns}, shrunk ${details.numShrinks} times:`,
      fc.stringify(details.counterexample[0]),
      cause instanceof Error ? cause.message : String(cause),
    ].join('\n'),
    { cause },
  )
}
