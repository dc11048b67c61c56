import { logFiles } from '../log/append.ts'
import type { LogEntry } from '../log/entry.ts'
import { readLog } from '../log/read.ts'
import { showCall, tally } from '../log/summary.ts'
import { usageError } from './arguments.ts'
import type { Request } from './commands.ts'
import { count, type Line, paint, print, printJson, printNotices } from './output.ts'

export async function run({ limit, json }: Request): Promise<number> {
  if (limit !== undefined && !/^[1-9]\d*$/.test(limit)) usageError('log', '--limit needs a whole number above 0')
  const entries = readEntries()
  if (json) await printJson(entries.slice(-Number(limit ?? entries.length)))
  else await print(summarise(entries, Number(limit ?? 10)))
  return 0
}

export function readEntries(): LogEntry[] {
  const { entries, skipped } = readLog()
  if (skipped > 0) printNotices([`skipped ${count(skipped, 'line')} of the log: torn, or in a later format`])
  return entries
}

function summarise(entries: LogEntry[], limit: number): Line[] {
  if (entries.length === 0) return ['No verdicts yet. Forks log theirs, and so does `dtree-guard hook --log`.']
  const refusals = entries.filter(({ allowed }) => !allowed)
  const frequent = tally(refusals, ({ code, reason }) => `${code} ${reason}`).slice(0, limit)
  return [
    `${count(entries.length, 'verdict')}, ${refusals.length} refused, in ${logFiles().current}`,
    [paint('bold', 'Latest'), paint('dim', ' (time, policy, verdict, call)')],
    ...entries
      .slice(-limit)
      .map(entry => [
        paint('dim', `  ${entry.time.replace(/\.\d+/, '')}  ${(entry.policy ?? 'broken').slice(0, 8).padEnd(8)}  `),
        entry.allowed ? paint('green', 'allowed') : paint('red', 'refused'),
        `  ${showCall(entry)}`,
      ]),
    ...(frequent.length > 0 ? [[paint('bold', 'Most frequent refusals')]] : []),
    ...frequent.flatMap(({ times, latest }) => [
      [`${String(times).padStart(6)}  ${latest.reason}`, paint('dim', ` (${latest.code})`)],
      [paint('dim', `        ${showCall(latest)}`)],
    ]),
  ]
}
