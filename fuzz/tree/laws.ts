import assert from 'node:assert/strict'
import type { Job } from '../../core/jobs/job.ts'
import type { JobKind } from '../../core/tree/events.ts'
import { isBelow } from '../../core/tree/keys.ts'
import { isActive, isExploringBelow, type Tree } from '../../core/tree/tree.ts'
import type { Tally } from '../run.ts'
import type { Wish } from './user.ts'

export type Fork = { job: Job; tree: string }
/** The result of a fork, a follow-up or a conclusion. */
type Report = { id: string; kind: JobKind; tree: string; key: string; file: number; isLate: boolean }

/** Property 7. It keeps its own account of what was asked for and what came, and throws where core departs from it. */
export class Laws {
  readonly #tally: Tally
  readonly #reports: Report[] = []
  /** By its run, what a conclusion was told: how many results had come, and what mattered. */
  readonly #weighed = new Map<string, { results: number; givens: string[] }>()
  readonly #replaced = new Set<Report>()
  /** Trees whose answer is on its way to Claude, or has arrived. */
  readonly answered = new Set<string>()
  /** Counts the edits of the one file that every report cites. */
  file = 0

  constructor(tally: Tally) {
    this.#tally = tally
  }

  forkStarts({ job, tree }: Fork, wishes: Set<Wish>): void {
    const { id, kind, key } = job.run
    // The narrowest wish first, so that a wider one is left for the fork that needs it.
    const [wish] = [...wishes]
      .flatMap(each => (each.tree === tree ? each.jobs.filter(jobs => jobs.includes(`${kind} ${key}`)) : []))
      .sort((one, other) => one.length - other.length)
    assert(wish, `${kind} ${key} is paid for unasked`)
    wish.length = 0
    this.#tally.add(kind === 'explore' ? `${key.length > 3 ? 'deeper ' : ''}forks` : `${kind} jobs`)
    if (kind !== 'conclude') return
    assert(!isExploringBelow(job.tree, key), 'a conclusion does not wait for a finding')
    this.#weighed.set(id, { results: this.#reports.length, givens: job.tree.givens })
  }

  /** A fork that has been stopped in the log is on its way out, and does not count. */
  forksRun(forks: Fork[], stored: Tree, limit: number): void {
    const keys = forks
      .flatMap(({ job }) => stored.runs.find(run => run.id === job.run.id && isActive(run)) ?? [])
      .map(({ kind, key }) => `${kind} ${key}`)
    assert(keys.length <= limit, `${keys.length} forks run, over the limit of ${limit}`)
    assert(new Set(keys).size === keys.length, `a branch runs twice: ${keys.join(', ')}`)
  }

  forkReports({ job, tree }: Fork, isLate: boolean): void {
    const { id, kind, key } = job.run
    const report = { id, kind, tree, key, file: this.file, isLate }
    const isUnder = (old: Report): boolean =>
      kind === 'explore'
        ? old.key === key || isBelow(old.key, key)
        : kind === 'conclude' && old.kind === kind && old.key === key
    if (!isLate) for (const old of this.#reports) if (old.tree === tree && isUnder(old)) this.#replaced.add(old)
    this.#reports.push(report)
    this.#tally.add(isLate ? 'late reports' : 'reports')
  }

  closedWith(forks: Fork[]): void {
    for (const { job } of forks) {
      assert(job.signal.aborted, `${job.run.kind} ${job.run.key} still runs for a closed question`)
      this.#tally.add('jobs ended by a closing')
    }
  }

  handedOver(how: 'sent' | 'copied', text: string, tree: string | undefined, wishes: Iterable<Wish>): void {
    const allows = ({ answer }: Wish): boolean => (answer === 'any' ? how === 'copied' : answer?.text === text)
    const wish = [...wishes].findLast(each => (tree === undefined || each.tree === tree) && allows(each))
    assert(wish?.tree, `an answer is ${how} without a confirm: ${text}`)
    assert(!this.answered.has(wish.tree), `an answer is ${how}, so the question is answered twice`)
    wish.answer = undefined
    if (how === 'sent') this.answered.add(wish.tree)
    this.#tally.add(`answers ${how}`)
  }

  /** `shown` is a view as JSON, of a front end that has just read the log. `answer` is what it offers to send. */
  shows(tree: string | undefined, shown: string, answer: string, givens: string[]): void {
    for (const report of this.#reports.filter(({ id }) => shown.includes(id))) {
      assert(report.tree === tree, 'a report of another question is shown')
      assert(!report.isLate, 'the report of a stopped fork is shown')
      assert(!this.#replaced.has(report), 'a replaced report is shown')
      if (report.kind === 'conclude' && this.#isOvertaken(report, givens)) {
        assert(!answer.includes(report.id), 'an outdated conclusion is in the answer')
        assert(shown.includes('Out of date'), 'an outdated conclusion is shown as current')
        this.#tally.add('outdated conclusions shown')
      }
      if (report.kind === 'conclude' || report.file === this.file) continue
      assert(!answer.includes(report.id), 'a stale report is in the answer')
      assert(/stale|◐ exploring|◌ waiting/i.test(shown), 'a stale report is shown as current')
      this.#tally.add('stale reports shown')
    }
  }

  #isOvertaken({ id, tree, key }: Report, givens: string[]): boolean {
    const told = this.#weighed.get(id)
    const isNews = (later: Report): boolean =>
      later.tree === tree && later.kind !== 'conclude' && !later.isLate && isBelow(later.key, key)
    return (
      this.#reports.slice(told?.results).some(isNews) || String(told?.givens.toSorted()) !== String(givens.toSorted())
    )
  }
}
