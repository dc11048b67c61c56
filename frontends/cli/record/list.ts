import { realpathSync } from 'node:fs'
import { optionAt, rootKeys, type StoredTree } from '../../../core/session.ts'
import { printable } from '../../../guard/guard.ts'
import { listDecisions } from '../../shared/record/find.ts'
import { type Outcome, outcomeOf } from '../../shared/record/outcome.ts'
import { askedAt } from '../../shared/record/record.ts'
import { oneLine, present } from '../../shared/view/blocks.ts'
import { plural } from '../../shared/view/words.ts'
import { print, printJson, warn } from '../print.ts'

type Row = {
  id: string
  askedAt: string
  directory: string
  session: string
  questions: string[]
  state: Outcome['state']
  answer: string | null
  chosen: string[]
  reports: number
}

export function list(flags: { all?: boolean; json?: boolean }): void {
  const decisions = listDecisions(flags.all ? undefined : realpathSync('.'), warn)
  for (const { notice } of decisions) if (notice) warn(notice)
  const rows = decisions.map(toRow)
  if (flags.json) printJson(rows)
  else if (rows.length > 0) print(printable(rows.map(row => line(row, flags.all)).join('\n')))
  else if (flags.all) print('No decision is stored yet.')
  else print("No decision is stored for this directory. --all lists every directory's.")
}

function toRow({ id, tree }: StoredTree): Row {
  const { state, answer, chosen } = outcomeOf(tree)
  return {
    id,
    askedAt: askedAt(tree),
    directory: tree.cwd,
    session: tree.session,
    questions: rootKeys(tree).flatMap(key => tree.choices[key]?.question ?? []),
    state,
    answer,
    chosen: chosen.flatMap(key => optionAt(tree, key)?.label ?? []),
    reports: Object.keys(tree.findings).length,
  }
}

function line(row: Row, withDirectory = false): string {
  const said = row.chosen.join(', ') || row.answer
  return present(
    row.id,
    row.askedAt.slice(0, 10),
    row.state.padEnd(10),
    plural(row.reports, 'report').padEnd(10),
    `${oneLine(row.questions.join(' / '), 70)}${said ? ` → ${oneLine(said, 40)}` : ''}`,
    withDirectory && `(${oneLine(row.directory)})`,
  ).join('  ')
}
