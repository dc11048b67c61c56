import {
  type Key,
  madeWithout,
  optionKeys,
  pathTo,
  reportRun,
  rootOf,
  staleReports,
  type Tree,
  typedInput,
  UserError,
} from '../../../core/session.ts'
import { printable } from '../../../guard/guard.ts'
import { optionName } from '../../shared/view/words.ts'
import { print, printJson } from '../print.ts'
import { type Headless, type HeadlessFlags, prepareForks, withQuestion } from './headless.ts'
import { branchAt, decisionAt, named, pickedIn } from './places.ts'

/** The letters that lead to a decision, then what to explore in it. */
const targetPattern = /^((?:[a-h]\.)*)([a-h](?:\+[a-h])*|all|other)$/

type ExploreFlags = HeadlessFlags & { again?: boolean }

export async function explore(option: string, answer: string | undefined, flags: ExploreFlags): Promise<void> {
  const [, path, target] = targetPattern.exec(option.toLowerCase()) ?? []
  const label = typedInput(answer ?? '')
  if (!target || (target === 'other') !== Boolean(label)) {
    throw new UserError(
      'Name what to explore: a letter from A to H, a path such as b.a, a set such as a+c, all, or other "<answer>".',
    )
  }
  await prepareForks()
  await withQuestion(flags, async headless => {
    const { live, root, finish, screen } = headless
    await headless.explain()
    const picks = headless.picks()
    headless.keepGivens()
    const choice = `${root}.${path}`.slice(0, -1)
    for (const step of pathTo(choice)) {
      if (!live.tree.findings[branchAt(live.tree, step)]) await finish(live.explore(step, picks))
    }
    const keys = targetsIn(headless, decisionAt(live.tree, choice), target, label)
    const results = await Promise.allSettled(
      keys.map(key => isCurrent(live.tree, key, flags) || finish(live.explore(key, picks))),
    )
    const failures = results.map(result => (result.status === 'rejected' ? (result.reason as Error) : undefined))
    if (target !== 'all' && failures[0]) throw failures[0]
    const rows = keys.map((key, index) => ({ key, error: failures[index]?.message }))
    if (flags.json) {
      const reports = rows.map(({ key, error }) => ({
        ...(error ? { error } : reportJson(live.tree, key)),
        ...named(live.tree, key),
      }))
      printJson(target === 'all' ? reports : reports[0])
    } else print(keys.map(screen).join('\n\n'))
    for (const { key, error } of rows.filter(row => row.error)) {
      console.error(printable(`dtree: ${optionName(live.tree, key)}: ${error}`))
      process.exitCode = 1
    }
  })
}

function targetsIn({ live }: Headless, choice: Key, target: string, answer: string): Key[] {
  if (target === 'all') return optionKeys(live.tree, choice)
  return [target === 'other' ? live.addOption(choice, answer) : branchAt(live.tree, `${choice}.${target}`)]
}

/** Whether the stored report will do. It will not if its fork lacked something that this very command tells. */
function isCurrent(tree: Tree, key: Key, { again, given = [], picked = [] }: ExploreFlags): boolean {
  if (again || !tree.findings[key] || staleReports(tree)[key]) return false
  const told = reportRun(tree, key)?.picks ?? []
  const lacksPick = pickedIn(tree, picked).some(pick => rootOf(pick) !== rootOf(key) && !told.includes(pick))
  return !lacksPick && !given.some(text => madeWithout(tree, key).includes(text.trim()))
}

function reportJson(tree: Tree, key: Key): object {
  const finding = tree.findings[key]
  const run = reportRun(tree, key)
  const refused = run?.calls.filter(call => call.refusal)
  const followUps = finding?.followUps.map(({ question, answer, evidence }) => ({ question, answer, evidence }))
  return {
    ...finding?.report,
    followUps,
    madeWithout: madeWithout(tree, key),
    madeBefore: finding?.madeBefore,
    notes: finding?.notes,
    refused,
    usage: run?.usage,
    session: finding?.session,
  }
}
