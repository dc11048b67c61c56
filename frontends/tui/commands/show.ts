import { realpathSync } from 'node:fs'
import { findDecision } from '../../../core/record/find.ts'
import { treeText } from '../../../core/record/text.ts'
import { staleReports } from '../../../core/report/files.ts'
import { warn } from '../print.ts'

export function show(id: string | undefined): void {
  const stored = findDecision(id, realpathSync('.'), warn)
  console.log(treeText(stored, staleReports(stored.tree), process.stdout.columns || 100))
}
