import { realpathSync } from 'node:fs'
import { staleReports } from '../../../core/session.ts'
import { findDecision } from '../../shared/record/find.ts'
import { print, warn } from '../print.ts'
import { treeText } from './text.ts'

export function show(id: string | undefined): void {
  const stored = findDecision(id, realpathSync('.'), warn)
  print(treeText(stored, staleReports(stored.tree), process.stdout.columns || 100))
}
