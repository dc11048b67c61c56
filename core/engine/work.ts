import { randomUUID } from 'node:crypto'
import { asEnded, Ended } from '../ending.ts'
import type { TreeLog } from '../store/log.ts'
import { isAlive, thisProcess } from '../store/owner.ts'
import type { JobKind, NewEvent } from '../tree/events.ts'
import { type Key, parentOf } from '../tree/keys.ts'
import { currentRun, isActive, isBeingSent, type Run, type Tree, totalUsage } from '../tree/tree.ts'
import type { HostModels, Job } from './jobs.ts'
import type { Options } from './options.ts'

export type WorkSetup = {
  options: Options
  models?: HostModels
  onChange?: () => void
  /** Lets tests end jobs in any order and way. */
  perform?: (job: Job) => Promise<NewEvent>
}

/** How soon one front end sees what the other has done. */
const pollMs = 200

// Loaded on first use: execa and the guard's tables are not needed to draw a stored tree.
const performJob = async (job: Job): Promise<NewEvent> => (await import('./jobs.ts')).perform(job)

/**
 * Runs this process's jobs on one tree. The log is the only command channel: after every change,
 * whatever runs here and is no longer active there is ended, whichever process asked for that.
 */
export class Work {
  readonly log: TreeLog
  readonly #setup: WorkSetup
  readonly #running = new Map<string, { abort: AbortController; ended: Promise<void> }>()
  /** Decisions whose conversation a fork has put in the model's cache. */
  readonly #cached = new Set<Key>()
  /** Runs whose result is in and paid for, which the spending cap must not throw away. */
  readonly #answered = new Set<string>()
  readonly #waiting = new Set<() => void>()
  readonly #timer: NodeJS.Timeout

  constructor(log: TreeLog, setup: WorkSetup) {
    this.log = log
    this.#setup = setup
    this.#timer = setInterval(() => this.poll(), pollMs).unref()
    this.#buryOrphans()
  }

  get tree(): Tree {
    return this.log.tree
  }

  record(event: NewEvent): void {
    this.log.append(event)
    this.#settle()
  }

  poll(): void {
    const before = this.tree
    this.log.sync()
    this.#buryOrphans()
    if (this.tree !== before) this.#settle()
  }

  /** Resolves with the run once it has ended. If another process is already on it, that run is the one. */
  async run(kind: JobKind, key: Key): Promise<Run | undefined> {
    this.poll()
    const earlier = currentRun(this.tree, kind, key)
    if (earlier?.state === 'done' && kind !== 'explore') return earlier
    if (!isActive(earlier)) this.record({ type: 'queued', run: randomUUID(), kind, key, owner: thisProcess })
    await this.until(tree => !isActive(currentRun(tree, kind, key)))
    return currentRun(this.tree, kind, key)
  }

  until(isReached: (tree: Tree) => boolean): Promise<void> {
    return new Promise(resolve => {
      const check = (): void => {
        if (!isReached(this.tree)) return
        this.#waiting.delete(check)
        if (this.#waiting.size === 0) this.#timer.unref()
        resolve()
      }
      this.#waiting.add(check)
      this.#timer.ref()
      check()
    })
  }

  stop(which: (run: Run) => boolean): void {
    this.#fail(which, new Ended('stopped'))
    this.#settle()
  }

  /** Ends this process's jobs, and resolves once their processes are gone. */
  async close(): Promise<void> {
    clearInterval(this.#timer)
    this.#fail(run => run.owner === thisProcess, new Ended('interrupted'))
    if (this.tree.listener === thisProcess) this.log.append({ type: 'listening', owner: null })
    this.#settle()
    await Promise.all([...this.#running.values()].map(({ ended }) => ended))
  }

  #fail(which: (run: Run) => boolean, { ending, message }: Ended): void {
    for (const run of this.tree.runs.filter(run => isActive(run) && which(run))) {
      this.log.append({ type: 'failed', run: run.id, ending, message })
    }
  }

  #buryOrphans(): void {
    this.#fail(run => !isAlive(run.owner), new Ended('interrupted'))
    const { answer } = this.tree
    if (answer?.to && isBeingSent(this.tree) && !isAlive(answer.to)) {
      this.log.append({ type: 'handed', id: answer.id, state: 'failed', why: 'the plugin has gone' })
    }
  }

  #settle(): void {
    // The other front end's forks count towards the limit, whether or not a poll has seen them.
    this.log.sync()
    const { spendCap } = this.#setup.options
    if ((totalUsage(this.tree.runs).costUsd ?? 0) >= spendCap) {
      const mayGoOn = (run: Run): boolean => run.owner !== thisProcess || this.#answered.has(run.id)
      this.#fail(run => !mayGoOn(run), new Ended('over-budget', `$${spendCap}`))
    }
    for (const [id, { abort }] of this.#running) {
      if (!isActive(this.tree.runs.find(run => run.id === id))) abort.abort()
    }
    for (const run of this.tree.runs) {
      if (run.state === 'queued' && run.owner === thisProcess && this.#mayStart(run)) this.#start(run)
    }
    for (const check of [...this.#waiting]) check()
    this.#setup.onChange?.()
  }

  /** Siblings wait for the first fork's first reply: started together, each would pay to fill the cache. */
  #mayStart({ kind, key }: Run): boolean {
    if (kind !== 'explore') return true
    const forks = this.tree.runs.filter(run => run.kind === 'explore' && run.state === 'running')
    const isLed = forks.some(run => this.#running.has(run.id) && parentOf(run.key) === parentOf(key))
    return forks.length < this.#setup.options.parallel && (!isLed || this.#cached.has(parentOf(key)))
  }

  #start(run: Run): void {
    const tree = this.log.append({ type: 'started', run: run.id })
    if (!isActive(tree.runs.find(({ id }) => id === run.id))) return
    const { options, models, perform = performJob } = this.#setup
    const abort = new AbortController()
    const onReply = (): void => {
      if (run.kind !== 'explore' || this.#cached.has(parentOf(run.key))) return
      this.#cached.add(parentOf(run.key))
      this.#settle()
    }
    const onAnswer = (): void => void this.#answered.add(run.id)
    const record = (event: NewEvent): void => this.record(event)
    const ended = Promise.resolve()
      .then(() => perform({ run, tree, options, models, signal: abort.signal, record, onReply, onAnswer }))
      .catch((error): NewEvent => {
        const { ending, message } = asEnded(error)
        return { type: 'failed', run: run.id, ending, message }
      })
      .then(event => {
        this.#running.delete(run.id)
        this.record(event)
      })
    this.#running.set(run.id, { abort, ended })
  }
}
