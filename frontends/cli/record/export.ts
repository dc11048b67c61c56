import { realpathSync, writeFileSync } from 'node:fs'
import { staleReports, UserError } from '../../../core/session.ts'
import { jsonText, warn } from '../print.ts'
import { findDecision } from './find.ts'
import { markdownRecord } from './markdown.ts'
import { decisionRecord } from './record.ts'

type ExportFlags = { json?: boolean; output?: string; force?: boolean }

export function exportTree(id: string | undefined, { json, output, force }: ExportFlags): void {
  const stored = findDecision(id, realpathSync('.'), warn)
  const record = decisionRecord(stored, staleReports(stored.tree))
  const text = json ? jsonText(record) : markdownRecord(record)
  if (output === undefined) console.log(text)
  else save(output, `${text}\n`, force)
}

function save(path: string, text: string, mayReplace = false): void {
  try {
    writeFileSync(path, text, { flag: mayReplace ? 'w' : 'wx' })
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'EEXIST')
      throw new UserError(`${path} exists already. Name another file, or add --force to replace it.`)
    throw new UserError(`Cannot write ${path} (${code}). Check its folder, or omit --output to print the record.`)
  }
}
