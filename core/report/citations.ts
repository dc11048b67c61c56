import type { Citation } from '../tree/reply-schemas.ts'
import type { NamedFiles } from './files.ts'

/** Models miscount lines by a few, even when they have read them. */
const nearLines = 3

/** Marks each citation by whether its quote stands at or near its line. */
export function checkCitations(evidence: Citation[], files: NamedFiles): (Citation & { verified: boolean })[] {
  return evidence.map(citation => {
    const lines = files.read(citation.path)?.text?.split('\n')
    return { ...citation, verified: lines !== undefined && standsNear(citation.quote, citation.line, lines) }
  })
}

function standsNear(quote: string, line: number, lines: string[]): boolean {
  const squeeze = (text: string): string => text.replace(/\s+/g, ' ').trim()
  const window = lines.slice(Math.max(0, line - 1 - nearLines), line - 1 + quote.split('\n').length + nearLines)
  return line >= 1 && squeeze(quote) !== '' && squeeze(window.join('\n')).includes(squeeze(quote))
}
