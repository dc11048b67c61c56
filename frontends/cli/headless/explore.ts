import { UserError } from '../../../core/errors.ts'
import { staleReports } from '../../../core/report/files.ts'
import { type Key, letterOf, parentOf, pathTo } from '../../../core/tree/keys.ts'
import { maxOptions } from '../../../core/tree/shapes.ts'
import { findOption, optionAt, optionKeys, reportRun, type Tree } from '../../../core/tree/tree.ts'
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
  if (!target || (target === 'other') !== Boolean(answer?.trim())) {
    throw new UserError('Name what to explore: a letter from A to H, a path such as b.a, all, or other "<answer>".')
  }
  // A fork makes too few checks to repay the optimiser. Whatever loads after that flag loads slower, so jobs go first.
  await import('../../../core/engine/jobs.ts')
  skipWasmOptimiser()
  await withQuestion(flags, async headless => {
    const { work, root, finish, screen } = headless
    await finish('explain', root)
    const choice = `${root}.${path}`.slice(0, -1)
    for (const step of pathTo(choice)) {
      if (!work.tree.findings[existing(work.tree, step)]) await finish('explore', step)
    }
    const keys = targetsIn(headless, choice, target, answer?.trim() ?? '')
    const stale = staleReports(work.tree)
    const isCurrent = (key: Key): boolean => !flags.again && work.tree.findings[key] !== undefined && !stale[key]
    const results = await Promise.allSettled(keys.map(key => isCurrent(key) || finish('explore', key)))
    const failures = results.map(result => (result.status === 'rejected' ? (result.reason as Error) : undefined))
    if (target !== 'all' && failures[0]) throw failures[0]
    const rows = keys.map((key, index) => ({ key, error: failures[index]?.message }))
    if (flags.json) {
      const reports = rows.map(({ key, error }) => ({
        ...(error ? { error } : reportJson(work.tree, key)),
        option: key.slice(2),
        label: optionAt(work.tree, key)?.label,
      }))
      printJson(target === 'all' ? reports : reports[0])
    } else console.log(keys.map(screen).join('\n\n'))
    for (const { key, error } of rows.filter(row => row.error)) {
      console.error(printable(`dtree: ${optionName(work.tree, key)}: ${error}`))
      process.exitCode = 1
    }
  })
}

function targetsIn({ work }: Headless, choice: Key, target: string, answer: string): Key[] {
  if (target === 'all') return optionsOf(work.tree, choice)
  if (target !== 'other') return [existing(work.tree, `${choice}.${target}`)]
  optionsOf(work.tree, choice)
  work.record({ type: 'added', key: choice, label: answer })
  const own = findOption(work.tree, choice, answer)
  if (!own) throw new UserError(`A decision holds ${maxOptions} options at most. Explore one of those.`)
  return [own]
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
