import { randomUUID } from 'node:crypto'
import { Ended } from '../ending.ts'
import { UserError } from '../errors.ts'
import type { Options } from '../options.ts'
import { type TreeLog, treePath } from '../store/log.ts'
import { thisProcess } from '../store/owner.ts'
import { typedInput } from '../tree/answer.ts'
import type { JobKind, NewEvent } from '../tree/events.ts'
import { depthOf, type Key, rootKey } from '../tree/keys.ts'
import { maxOptions } from '../tree/shapes.ts'
import { currentRun, findOption, isActive, isBeingSent, maxDepth, type Run, rootKeys, type Tree } from '../tree/tree.ts'
import { watchPath } from '../watch.ts'
import { Runner, type RunnerSetup } from './runner.ts'
import { failure } from './schedule.ts'

const heartbeatMs = 1000

/** A tree that this process takes part in. It keeps up with the log, and what cannot be done throws a UserError. */
export class LiveTree {
  readonly log: TreeLog
  readonly options: Options
  readonly #runner: Runner
  readonly #observers = new Set<() => void>()
  #unwatch: (() => void) | undefined
  #heartbeat: NodeJS.Timeout | undefined

  constructor(log: TreeLog, setup: RunnerSetup) {
    this.log = log
    this.options = setup.options
    this.#runner = new Runner(log, setup, () => this.refresh())
    this.#unwatch = watchPath(treePath(log.id), () => this.refresh())
    this.refresh()
  }

  get tree(): Tree {
    return this.log.tree
  }

  /** `observer` is called after every change, and once a second while anything is under way. */
  observe(observer: () => void): void {
    this.#observers.add(observer)
  }

  until(isReached: (tree: Tree) => boolean): Promise<void> {
    return new Promise(resolve => {
      const check = (): void => {
        if (!isReached(this.tree)) return
        this.#observers.delete(check)
        resolve()
      }
      this.observe(check)
      check()
    })
  }

  /** Reads what other processes have logged, acts on it, and tells the observers. */
  refresh(): void {
    this.log.sync()
    this.#runner.catchUp()
    clearTimeout(this.#heartbeat)
    // No file changes when a process dies, or when a full disk has room again.
    const isUnderWay = this.tree.runs.some(isActive) || isBeingSent(this.tree) || !this.log.isSaved
    if (isUnderWay && this.#unwatch) this.#heartbeat = setTimeout(() => this.refresh(), heartbeatMs)
    for (const observer of [...this.#observers]) observer()
  }

  record(event: NewEvent): void {
    this.log.append(event)
    this.refresh()
  }

  /** Resolves with the run once it has ended. If another process is already on it, that run is the one. */
  async run(kind: JobKind, key: Key): Promise<Run | undefined> {
    this.refresh()
    if (kind === 'explore') requireExplorable(this.tree, key)
    const earlier = currentRun(this.tree, kind, key)
    if (earlier?.state === 'done' && kind !== 'explore') return earlier
    if (!isActive(earlier)) this.record({ type: 'queued', run: randomUUID(), kind, key, owner: thisProcess })
    await this.until(tree => !isActive(currentRun(tree, kind, key)))
    return currentRun(this.tree, kind, key)
  }

  /** Asks the small model whether the reply leaves a decision to the user, and whether that is still open. */
  async isOpenDecision(): Promise<boolean> {
    await this.run('gate', rootKey(0))
    return this.tree.isDecision === true && !this.tree.closed
  }

  /** Explains what has not been paid for already. The cheap mode takes an AskUserQuestion's options as they are. */
  async explain(): Promise<void> {
    if (this.tree.closed || (this.options.cheap && this.tree.asking.questions)) return
    await Promise.all(rootKeys(this.tree).map(key => this.run('explain', key)))
  }

  /** Adds the user's own answer to a decision, unless it is there already, and returns its key. */
  addOption(choice: Key, typed: string): Key {
    const label = typedInput(typed)
    if (label === '') throw new UserError('Type your own answer first.')
    if (this.tree.closed) throw new UserError('This question is closed.')
    if (!this.tree.choices[choice]) {
      throw new UserError(`The question has to be explained first. Your answer was: ${label}`)
    }
    this.record({ type: 'added', key: choice, label })
    const key = findOption(this.tree, choice, label)
    if (!key) throw new UserError(`A decision holds ${maxOptions} options at most. Type this in Claude Code: ${label}`)
    return key
  }

  /** Stops the jobs at `key`, or all, whichever process runs them. */
  stop(key?: Key): void {
    this.#fail(run => key === undefined || run.key === key, new Ended('stopped'))
  }

  /** Says whether this process can send an answer to the live conversation. */
  listen(isListening: boolean): void {
    if (isListening === (this.tree.listener === thisProcess)) return
    this.record({ type: 'listening', owner: isListening ? thisProcess : null })
  }

  /** Ends this process's jobs, and resolves once their processes are gone. The question stays open in the store. */
  async close(): Promise<void> {
    this.#unwatch?.()
    this.#unwatch = undefined
    this.#fail(run => run.owner === thisProcess, new Ended('interrupted'))
    this.listen(false)
    await this.#runner.ended()
  }

  #fail(which: (run: Run) => boolean, why: Ended): void {
    for (const run of this.tree.runs.filter(isActive).filter(which)) this.log.append(failure(run, why))
    this.refresh()
  }
}

function requireExplorable(tree: Tree, key: Key): void {
  if (tree.closed) throw new UserError('This question is closed, so nothing more is explored.')
  if (depthOf(key) > maxDepth)
    throw new UserError(`A tree is at most ${maxDepth} decisions deep. Continue goes on live.`)
}
