import { resolve } from 'node:path'
import type { Guard } from '../../guard/guard.ts'
import type { Finding } from '../tree/events.ts'
import type { Report } from '../tree/shapes.ts'
import { readCited } from './stale.ts'

/** Models miscount lines by a few, even when they have read them. */
const nearLines = 3

/** Marks each citation by whether its quote stands at or near its line, in a file that a Read may open. */
export function checkCitations(report: Report, cwd: string, guard: Guard): Pick<Finding, 'report' | 'files'> {
  const paths = new Set(report.evidence.map(({ path }) => resolve(cwd, path)))
  const files = [...paths].flatMap(path => {
    const file = guard.checkToolCall({ tool: 'Read', input: { file_path: path } }).allowed && readCited(path)
    return file ? [{ path, hash: file.hash, lines: file.text.split('\n') }] : []
  })
  const evidence = report.evidence.map(citation => {
    const lines = files.find(({ path }) => path === resolve(cwd, citation.path))?.lines
    return { ...citation, verified: lines !== undefined && standsNear(citation.quote, citation.line, lines) }
  })
  return { report: { ...report, evidence }, files: files.map(({ path, hash }) => ({ path, hash })) }
}

function standsNear(quote: string, line: number, lines: string[]): boolean {
  const squeeze = (text: string): string => text.replace(/\s+/g, ' ').trim()
  const window = lines.slice(Math.max(0, line - 1 - nearLines), line - 1 + quote.split('\n').length + nearLines)
  return line >= 1 && squeeze(quote) !== '' && squeeze(window.join('\n')).includes(squeeze(quote))
}
