import { realpathSync } from 'node:fs'
import { staleReports } from '../../../core/session.ts'
import { findDecision } from '../../shared/record/find.ts'
import { markdownRecord } from '../../shared/record/markdown.ts'
import { decisionRecord } from '../../shared/record/record.ts'
import { jsonText, print, warn } from '../print.ts'
import { writeOutput } from './output.ts'

type ExportFlags = { json?: boolean; output?: string; force?: boolean }

export function exportTree(id: string | undefined, { json, output, force }: ExportFlags): void {
  const stored = findDecision(id, realpathSync('.'), warn)
  const text = json ? jsonText(decisionRecord(stored, staleReports(stored.tree))) : markdownRecord(stored)
  if (output === undefined) print(text)
  else writeOutput(output, `${text}\n`, force)
}
