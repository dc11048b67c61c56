import { realpathSync } from 'node:fs'
import { staleReports } from '../../../core/session.ts'
import { print, warn } from '../print.ts'
import { findDecision } from './find.ts'
import { treeText } from './text.ts'

export function show(id: string | undefined): void {
  const stored = findDecision(id, realpathSync('.'), warn)
  print(treeText(stored, staleReports(stored.tree), process.stdout.columns || 100))
}
