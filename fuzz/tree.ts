import assert from 'node:assert/strict'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { NewEvent } from '../core/tree/events.ts'
import { isRoot } from '../core/tree/keys.ts'
import { openTree } from '../core/tree/reduce.ts'
import { isActive, optionAt, reportRun, type Tree } from '../core/tree/tree.ts'
import { forAll, type Run, Tally } from './run.ts'
import { logs } from './tree/events.ts'
import { Laws } from './tree/laws.ts'
import { compileCore, type Fault, type Surroundings } from './tree/process.ts'
import { type Story, stories } from './tree/steps.ts'
import { World } from './tree/world.ts'

/** Property 7: two real controllers on one log, under any order of presses, fork endings, questions and deaths. */
export async function treeActions(run: Run, fault?: Fault): Promise<Tally> {
  const tally = new Tally()
  const boot = await compileCore(fault)
  let world: World
  const cores = { pane: boot(() => world.processes.pane), tui: boot(() => world.processes.tui) }
  async function failureOf({ steps, ...options }: Story): Promise<unknown> {
    const folder = mkdtempSync(join(tmpdir(), 'dtree-fuzz-'))
    world = new World(cores, folder, options, new Laws(tally))
    const failure = await world.play(steps).catch(error => error)
    rmSync(folder, { recursive: true })
    return failure
  }
  await forAll(stories, { ...run, shrink: false }, async story => {
    if (!(await failureOf(story))) return
    if (run.shrink !== false) await shorten(story, failureOf)
    throw await failureOf(story)
  })
  return tally
}

/** Drops steps in place. fast-check would spend its time on each step's numbers, and leave most steps in. */
async function shorten(story: Story, failureOf: (story: Story) => Promise<unknown>): Promise<void> {
  for (const size of [32, 16, 8, 4, 2, 1, 1]) {
    for (let at = story.steps.length - size; at >= 0; at -= size) {
      const steps = story.steps.toSpliced(at, size)
      if (await failureOf({ ...story, steps })) story.steps = steps
    }
  }
}

/** Property 7 for the reducer alone: other processes, and older releases, may have written anything to a log. */
export async function treeEvents(run: Run, fault?: Fault): Promise<Tally> {
  const tally = new Tally()
  const { reduce } = (await compileCore(fault))((): Surroundings => assert.fail('the reducer is not pure'))
  await forAll(logs, run, events => {
    let tree = openTree({ type: 'opened', at: 0, format: 1, session: '', cwd: '', asking: { id: '', text: '' } })
    for (const [at, event] of events.entries()) {
      const next = reduce(frozen(tree), { ...event, at })
      checkTree(next)
      checkChange(tree, event, next)
      if (next !== tree) tally.add(event.type)
      tree = next
    }
  })
  return tally
}

function checkTree(tree: Tree): void {
  const current = tree.runs.filter(run => !run.outdated).map(({ kind, key }) => `${kind} ${key}`)
  assert(new Set(current).size === current.length, 'a job has two current runs')
  for (const run of tree.runs.filter(isActive)) {
    assert(!tree.closed, 'a run is active for a closed question')
    assert(!run.outdated && (isRoot(run.key) || optionAt(tree, run.key)), 'a run is active for what is gone')
  }
  for (const key of Object.keys(tree.findings)) {
    const run = reportRun(tree, key)
    assert(optionAt(tree, key) && run?.key === key && run.state === 'done', 'a report has no option or no run')
  }
  for (const key of Object.keys(tree.choices)) assert(isRoot(key) || tree.findings[key], 'a decision has no report')
  checkWeighing(tree)
}

function checkWeighing({ runs, findings, conclusions, choices, givens }: Tree): void {
  const placeOf = (id: string): number => runs.findIndex(run => run.id === id && run.state === 'done')
  for (const [key, { run }] of Object.entries(conclusions)) {
    assert(choices[key] && runs[placeOf(run)]?.kind === 'conclude', 'a conclusion has no decision or no run')
  }
  for (const [key, { run, followUps }] of Object.entries(findings)) {
    const reportedAt = runs[placeOf(run)]?.endedAt ?? 0
    const later = [...followUps, ...(conclusions[key] ? [conclusions[key]] : [])]
    const isLater = ({ run }: { run: string }): boolean => (runs[placeOf(run)]?.endedAt ?? 0) > reportedAt
    assert(later.every(isLater), 'what followed from a replaced report is kept')
  }
  for (const { kind, key, question } of runs.filter(isActive)) {
    assert(kind !== 'ask' || (findings[key] && question), 'a follow-up has no report or no question')
  }
  assert(new Set(givens).size === givens.length, 'something matters twice')
}

function checkChange(before: Tree, event: NewEvent, after: Tree): void {
  for (const [index, run] of before.runs.entries()) {
    assert(isActive(run) || after.runs[index]?.state === run.state, 'a run that had ended changes its state')
  }
  if (after.answer?.state === before.answer?.state) return
  const [was, is] = [before.answer?.state, after.answer?.state]
  if (is === 'waiting') assert(event.type === 'confirmed' && !before.closed, 'an answer appears without a confirm')
  if (is === 'claimed') assert(was === 'waiting' && !before.closed, 'an answer is claimed twice')
  if (was === 'claimed') assert(is !== 'waiting' && is !== 'copied', 'an answer on its way is replaced')
  if (was === 'delivered') assert(event.type === 'reopened', 'a delivered answer changes')
}

function frozen<T>(value: T): T {
  if (typeof value === 'object' && !Object.isFrozen(value))
    Object.values(Object.freeze(value) as object).forEach(frozen)
  return value
}
