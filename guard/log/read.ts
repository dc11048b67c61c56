import { readFileSync, statSync } from 'node:fs'
import { logFiles } from './append.ts'
import { entrySchema, type LogEntry } from './entry.ts'

/** Oldest first. `skipped` counts the lines that are torn or in a later format. */
export function readLog(): { entries: LogEntry[]; skipped: number } {
  const { older, current } = logFiles()
  const lines = [older, current]
    .filter(path => statSync(path, { throwIfNoEntry: false })?.isFile())
    .flatMap(path => readFileSync(path, 'utf8').split('\n'))
    .filter(line => line.trim() !== '')
  const entries = lines.flatMap(line => {
    try {
      return [entrySchema.parse(JSON.parse(line))]
    } catch {
      return []
    }
  })
  return { entries, skipped: lines.length - entries.length }
}
