import {
  type Key,
  letterOf,
  loadJobs,
  optionAt,
  optionKeys,
  parentOf,
  pathTo,
  reportRun,
  staleReports,
  type Tree,
  typedInput,
  UserError,
} from '../../../core/session.ts'
import { printable, skipWasmOptimiser } from '../../../guard/guard.ts'
import { optionName } from '../../shared/view/words.ts'
import { printJson } from '../print.ts'
import { type Headless, type HeadlessFlags, withQuestion } from './headless.ts'

/** The letters that lead to a decision, then what to explore in it. */
const targetPattern = /^((?:[a-h]\.)*)([a-h]|all|other)$/

export async function explore(
  option: string,
  answer: string | undefined,
  flags: HeadlessFlags & { again?: boolean },
): Promise<void> {
  const [, path, target] = targetPattern.exec(option.toLowerCase()) ?? []
  const label = typedInput(answer ?? '')
  if (!target || (target === 'other') !== Boolean(label)) {
    throw new UserError('Name what to explore: a letter from A to H, a path such as b.a, all, or other "<answer>".')
  }
  // A fork makes too few checks to repay V8's optimising of the shell parser. Node's own modules load slower once
  // that is switched off, so the code that needs them is loaded first.
  await loadJobs()
  skipWasmOptimiser()
  await withQuestion(flags, async headless => {
    const { live, root, finish, screen } = headless
    await finish('explain', root)
    const choice = `${root}.${path}`.slice(0, -1)
    for (const step of pathTo(choice)) {
      if (!live.tree.findings[existing(live.tree, step)]) await finish('explore', step)
    }
    const keys = targetsIn(headless, choice, target, label)
    const stale = staleReports(live.tree)
    const isCurrent = (key: Key): boolean => !flags.again && live.tree.findings[key] !== undefined && !stale[key]
    const results = await Promise.allSettled(keys.map(key => isCurrent(key) || finish('explore', key)))
    const failures = results.map(result => (result.status === 'rejected' ? (result.reason as Error) : undefined))
    if (target !== 'all' && failures[0]) throw failures[0]
    const rows = keys.map((key, index) => ({ key, error: failures[index]?.message }))
    if (flags.json) {
      const reports = rows.map(({ key, error }) => ({
        ...(error ? { error } : reportJson(live.tree, key)),
        option: key.slice(2),
        label: optionAt(live.tree, key)?.label,
      }))
      printJson(target === 'all' ? reports : reports[0])
    } else console.log(keys.map(screen).join('\n\n'))
    for (const { key, error } of rows.filter(row => row.error)) {
      console.error(printable(`dtree: ${optionName(live.tree, key)}: ${error}`))
      process.exitCode = 1
    }
  })
}

function targetsIn({ live }: Headless, choice: Key, target: string, answer: string): Key[] {
  if (target === 'all') return optionsOf(live.tree, choice)
  if (target !== 'other') return [existing(live.tree, `${choice}.${target}`)]
  optionsOf(live.tree, choice)
  return [live.addOption(choice, answer)]
}

function optionsOf(tree: Tree, choice: Key): Key[] {
  if (tree.choices[choice]) return optionKeys(tree, choice)
  throw new UserError(`No further decision follows ${optionName(tree, choice)}. Explore a shorter path.`)
}

function existing(tree: Tree, key: Key): Key {
  const options = optionsOf(tree, parentOf(key))
  if (options.includes(key)) return key
  const names = options.map(each => optionName(tree, each, 30)).join(', ')
  throw new UserError(`There is no option ${letterOf(key)}. Choose one of: ${names}.`)
}

function reportJson(tree: Tree, key: Key): object {
  const finding = tree.findings[key]
  const run = reportRun(tree, key)
  const refused = run?.calls.filter(call => call.refusal)
  return { ...finding?.report, notes: finding?.notes, refused, usage: run?.usage, session: finding?.session }
}
