import { relative } from 'node:path'
import {
  type CheckedReport,
  currentRun,
  isActive,
  type Key,
  optionAt,
  optionKeys,
  type Reversible,
  rootKeys,
  type StoredTree,
  type Tree,
  totalUsage,
  type Usage,
} from '../../../core/session.ts'
import { type Outcome, outcomeOf } from './outcome.ts'

// What `dtree export --json` prints. docs/trees.md promises this shape: add to it, and change nothing.

export type DecisionRecord = {
  format: 1
  id: string
  askedAt: string
  directory: string
  session: string
  /** Claude's own words. */
  asked: string
  state: Outcome['state']
  answer: string | null
  decisions: RecordedDecision[]
  usage: Omit<Usage, 'costUsd'> & { costUsd: number | null }
}

export type RecordedDecision = {
  question: string
  context: string | null
  multiSelect: boolean
  recommendation: { label: string; why: string } | null
  options: RecordedOption[]
}

export type RecordedOption = {
  key: Key
  label: string
  meaning: string | null
  leadsTo: string | null
  pros: string[]
  cons: string[]
  reversible: Reversible | null
  own: boolean
  chosen: boolean
  state: 'unexplored' | 'exploring' | 'explored' | 'stale' | 'failed'
  /** Why the latest attempt to explore it gave no report. */
  failure: { ending: string; message: string } | null
  report: RecordedReport | null
  next: RecordedDecision | null
}

export type RecordedReport = Omit<CheckedReport, 'next'> & { notes: string[]; changedFiles: string[]; session: string }

type Source = { tree: Tree; stale: Record<Key, string[]>; chosen: Key[] }

/** `stale` names, for each stale report, the cited files that have changed. */
export function decisionRecord({ id, tree }: StoredTree, stale: Record<Key, string[]>): DecisionRecord {
  const { state, answer, chosen } = outcomeOf(tree)
  const usage = totalUsage(tree.runs)
  return {
    format: 1,
    id,
    askedAt: askedAt(tree),
    directory: tree.cwd,
    session: tree.session,
    asked: tree.asking.text,
    state,
    answer,
    decisions: rootKeys(tree).flatMap(key => decisionAt({ tree, stale, chosen }, key) ?? []),
    usage: { ...usage, costUsd: usage.costUsd === undefined ? null : Number(usage.costUsd.toFixed(6)) },
  }
}

/** A time in the log that no date can hold counts as 1970. */
export const askedAt = ({ openedAt }: Tree): string => new Date(openedAt).toJSON() ?? new Date(0).toJSON()

function decisionAt(source: Source, key: Key): RecordedDecision | null {
  const choice = source.tree.choices[key]
  if (!choice) return null
  return {
    question: choice.question,
    context: choice.context || null,
    multiSelect: choice.multiSelect ?? false,
    recommendation: choice.recommendation ?? null,
    options: optionKeys(source.tree, key).map(each => recordedOption(source, each)),
  }
}

function recordedOption(source: Source, key: Key): RecordedOption {
  const { tree, chosen } = source
  const option = optionAt(tree, key)
  return {
    key,
    label: option?.label ?? '',
    meaning: option?.meaning || null,
    leadsTo: option?.leadsTo || null,
    pros: option?.pros ?? [],
    cons: option?.cons ?? [],
    reversible: option?.reversible ?? null,
    own: option?.own ?? false,
    chosen: chosen.includes(key),
    state: branchState(source, key),
    failure: currentRun(tree, 'explore', key)?.failure ?? null,
    report: recordedReport(source, key),
    next: decisionAt(source, key),
  }
}

function branchState({ tree, stale }: Source, key: Key): RecordedOption['state'] {
  const run = currentRun(tree, 'explore', key)
  if (isActive(run)) return 'exploring'
  if (tree.findings[key]) return stale[key] ? 'stale' : 'explored'
  return run?.failure ? 'failed' : 'unexplored'
}

function recordedReport({ tree, stale }: Source, key: Key): RecordedReport | null {
  const finding = tree.findings[key]
  if (!finding) return null
  const { next: _, ...report } = finding.report
  const changedFiles = stale[key]?.map(path => relative(tree.cwd, path)) ?? []
  return { ...report, notes: finding.notes, changedFiles, session: finding.session }
}
