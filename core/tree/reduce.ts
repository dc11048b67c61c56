import { Ended } from '../ending.ts'
import { choiceFromQuestion, withExplanation, withOwnOption } from './choices.ts'
import type { EventOf, Handover, TreeEvent } from './events.ts'
import { depthOf, indexOf, isBelow, type Key, parentOf, rootKey } from './keys.ts'
import { currentRun, isActive, isBeingSent, maxDepth, optionAt, type Run, rootKeys, type Tree } from './tree.ts'

// Several processes append to one log, so the order of the log settles every race:
// an event that does not fit the state before it changes nothing, and its writer reads back whether it counted.

export function openTree({ at, session, cwd, asking }: EventOf<'opened'>): Tree {
  const choices = (asking.questions ?? []).map((question, index) => [rootKey(index), choiceFromQuestion(question)])
  return { session, cwd, asking, openedAt: at, choices: Object.fromEntries(choices), findings: {}, runs: [] }
}

export function reduce(tree: Tree, event: TreeEvent): Tree {
  switch (event.type) {
    case 'opened':
      return tree
    case 'queued':
      return queue(tree, event)
    case 'added': {
      const choice = tree.choices[event.key]
      if (!choice || tree.closed) return tree
      return { ...tree, choices: { ...tree.choices, [event.key]: withOwnOption(choice, event.label) } }
    }
    case 'listening':
      return { ...tree, listener: event.owner ?? undefined }
    case 'confirmed':
      if (tree.closed || isBeingSent(tree)) return tree
      return { ...tree, answer: { ...event.answer, to: event.to, state: 'waiting' } }
    case 'handed':
      return hand(tree, event)
    case 'closed':
      return close(tree, event.at, event.reply)
    case 'reopened':
      return tree.closed ? { ...tree, closed: undefined, answer: undefined } : tree
    default:
      return advance(tree, event)
  }
}

function queue(tree: Tree, { run: id, kind, key, owner }: EventOf<'queued'>): Tree {
  const earlier = currentRun(tree, kind, key)
  const exists = kind === 'gate' || kind === 'explain' ? rootKeys(tree).includes(key) : optionAt(tree, key)
  // Only a report can go stale, so nothing else is paid for twice.
  const isPaid = earlier?.state === 'done' && kind !== 'explore'
  const isKnown = tree.runs.some(run => run.id === id)
  if (tree.closed || !exists || isPaid || isKnown || isActive(earlier) || depthOf(key) > maxDepth) return tree
  const runs = tree.runs.map(run => (run === earlier ? { ...run, outdated: true } : run))
  return { ...tree, runs: [...runs, { id, kind, key, owner, state: 'queued', calls: [] }] }
}

type RunEvent = Exclude<Extract<TreeEvent, { run: string }>, { type: 'queued' }>

function advance(tree: Tree, event: RunEvent): Tree {
  const run = tree.runs.find(({ id }) => id === event.run)
  if (!run) return tree
  const update = (change: Partial<Run>): Tree => ({
    ...tree,
    runs: tree.runs.map(each => (each === run ? { ...run, ...change } : each)),
  })
  // Tokens count even when their result no longer does.
  if (event.type === 'spent') return update({ usage: event.usage })
  if (!isActive(run)) return tree
  const done = update({ state: 'done', endedAt: event.at })
  switch (event.type) {
    case 'started':
      return update({ state: 'running', startedAt: run.startedAt ?? event.at, session: event.session })
    case 'called':
      return update({ calls: [...run.calls, event.call] })
    case 'failed':
      return update({ state: 'failed', endedAt: event.at, failure: { ending: event.ending, message: event.message } })
    case 'gated':
      return run.kind === 'gate' ? { ...done, isDecision: event.isDecision } : tree
    case 'explained':
      if (run.kind !== 'explain') return tree
      return {
        ...done,
        choices: { ...tree.choices, [run.key]: withExplanation(tree.choices[run.key], event.decision) },
      }
    case 'analysed':
      return run.kind === 'analyse' ? withAnalysis(done, run.key, event) : tree
    case 'reported':
      return run.kind === 'explore' ? withReport(done, run.key, event) : tree
  }
}

function withAnalysis(tree: Tree, key: Key, { option: analysis }: EventOf<'analysed'>): Tree {
  const choice = tree.choices[parentOf(key)]
  const option = optionAt(tree, key)
  if (!choice || !option) return tree
  const options = choice.options.with(indexOf(key), { ...option, ...analysis, label: option.label })
  return { ...tree, choices: { ...tree.choices, [parentOf(key)]: { ...choice, options } } }
}

/** A new report drops the reports and decisions below it: they followed from the report that it replaces. */
function withReport(tree: Tree, key: Key, { at, run, finding }: EventOf<'reported'>): Tree {
  const outside = <T>(byKey: Record<Key, T>): Record<Key, T> =>
    Object.fromEntries(Object.entries(byKey).filter(([each]) => each !== key && !isBelow(each, key)))
  const { next } = finding.report
  return {
    ...tree,
    findings: { ...outside(tree.findings), [key]: { ...finding, run } },
    choices: { ...outside(tree.choices), ...(next && { [key]: withExplanation(undefined, next) }) },
    runs: tree.runs.map(each => (isBelow(each.key, key) ? { ...cutShort(each, at), outdated: true } : each)),
  }
}

const mayFollow: Record<Handover, string[]> = {
  claimed: ['waiting'],
  withdrawn: ['waiting'],
  copied: ['waiting'],
  filled: ['waiting'],
  delivered: ['claimed'],
  failed: ['waiting', 'claimed'],
}

function hand(tree: Tree, { at, id, state, why }: EventOf<'handed'>): Tree {
  const { answer } = tree
  if (answer?.id !== id || !mayFollow[state].includes(answer.state)) return tree
  const handed = { ...tree, answer: { ...answer, state, why } }
  return state === 'delivered' ? close(handed, at, answer.text) : handed
}

function close(tree: Tree, at: number, reply: string | undefined): Tree {
  const { answer, closed } = tree
  return {
    ...tree,
    closed: { at: closed?.at ?? at, reply: closed?.reply ?? reply },
    runs: tree.runs.map(run => cutShort(run, at)),
    answer: answer?.state === 'waiting' ? { ...answer, state: 'failed', why: 'the question had closed' } : answer,
  }
}

function cutShort(run: Run, at: number): Run {
  if (!isActive(run)) return run
  const { ending, message } = new Ended('closed')
  return { ...run, state: 'failed', endedAt: at, failure: { ending, message } }
}
