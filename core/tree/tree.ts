import type { Question } from '../transcript/question.ts'
import type { Answer, Call, Finding, Handover, JobKind, Usage } from './events.ts'
import { childKey, indexOf, isRoot, type Key, parentOf, rootKey } from './keys.ts'
import { type Decision, sameLabel } from './shapes.ts'

/** Each level is a fork of a fork, and costs a whole conversation. */
export const maxDepth = 8

export type Option = Partial<Decision['options'][number]> & {
  label: string
  preview?: string
  /** Typed by the user under Other. */
  own?: boolean
}

export type Choice = {
  question: string
  context?: string
  options: Option[]
  recommendation?: Decision['recommendation']
  header?: string
  multiSelect?: boolean
}

/** One attempt at something that costs tokens. */
export type Run = {
  id: string
  kind: JobKind
  key: Key
  owner: string
  state: 'queued' | 'running' | 'done' | 'failed'
  /** Replaced by a later attempt, or by a new report above it. Only its cost still counts. */
  outdated?: boolean
  startedAt?: number
  endedAt?: number
  session?: string
  calls: Call[]
  usage?: Usage
  failure?: { ending: string; message: string }
}

/** All that is known about one moment at which Claude asked. It is the fold of that tree's log. */
export type Tree = {
  session: string
  cwd: string
  asking: Question
  openedAt: number
  isDecision?: boolean
  choices: Record<Key, Choice>
  findings: Record<Key, Finding & { run: string }>
  runs: Run[]
  /** The plugin engine that can hand an answer to the live conversation. */
  listener?: string
  answer?: Answer & { state: 'waiting' | Handover; to?: string; why?: string }
  closed?: { at: number; reply?: string }
}

export const isActive = (run: Run | undefined): boolean => run?.state === 'queued' || run?.state === 'running'

export const isBeingSent = ({ answer }: Tree): boolean => answer?.state === 'waiting' || answer?.state === 'claimed'

export function currentRun(tree: Tree, kind: JobKind, key: Key): Run | undefined {
  return tree.runs.find(run => run.kind === kind && run.key === key && !run.outdated)
}

/** The run that made the report at `key`, which a later failed attempt does not replace. */
export function reportRun(tree: Tree, key: Key): Run | undefined {
  return tree.runs.find(({ id }) => id === tree.findings[key]?.run)
}

export function optionAt(tree: Tree, key: Key): Option | undefined {
  return isRoot(key) ? undefined : tree.choices[parentOf(key)]?.options[indexOf(key)]
}

export function optionKeys(tree: Tree, choice: Key): Key[] {
  return tree.choices[choice]?.options.map((_, index) => childKey(choice, index)) ?? []
}

export function findOption(tree: Tree, choice: Key, label: string): Key | undefined {
  return optionKeys(tree, choice).find(key => sameLabel(optionAt(tree, key)?.label ?? '', label))
}

export function rootKeys({ asking }: Tree): Key[] {
  return (asking.questions ?? [asking]).map((_, index) => rootKey(index))
}

export function totalUsage(runs: { usage?: Usage }[]): Usage {
  const usages = runs.flatMap(({ usage }) => usage ?? [])
  const sum = (field: keyof Usage): number => usages.reduce((total, usage) => total + (usage[field] ?? 0), 0)
  const costUsd = usages.some(usage => usage.costUsd !== undefined) ? sum('costUsd') : undefined
  return {
    input: sum('input'),
    cacheRead: sum('cacheRead'),
    cacheWrite: sum('cacheWrite'),
    output: sum('output'),
    costUsd,
  }
}
