import { realpathSync } from 'node:fs'
import { findDecision } from '../../shared/record/find.ts'
import { staleForRecord } from '../../shared/record/outcome.ts'
import { print, warn } from '../print.ts'
import { treeText } from './text.ts'

export function show(id: string | undefined): void {
  const stored = findDecision(id, realpathSync('.'), warn)
  print(treeText(stored, staleForRecord(stored.tree), process.stdout.columns || 100))
}
