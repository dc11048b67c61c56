import { readFileSync, statSync } from 'node:fs'
import { z } from 'zod'
import { logFiles } from './append.ts'

const entrySchema = z.object({
  version: z.literal(1),
  time: z.string(),
  cwd: z.string(),
  project: z.string().optional(),
  /** Null where the policy was broken. */
  policy: z.string().nullable(),
  tool: z.string(),
  /** Absent where it was too long to keep. */
  input: z.unknown().optional(),
  allowed: z.boolean(),
  code: z.string().optional(),
  reason: z.string().optional(),
  rule: z.string().optional(),
})

export type LogEntry = z.infer<typeof entrySchema>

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
