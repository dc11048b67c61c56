import { limits } from '../../limits.ts'
import { logFiles } from '../../log/append.ts'
import type { LogEntry } from '../../log/entry.ts'
import { readLog } from '../../log/read.ts'
import { showCall, Tally } from '../../log/summary.ts'
import { usageError } from '../arguments.ts'
import type { Request } from '../commands.ts'
import { count, type Line, paint, print, printJson, printNotices } from '../output.ts'

export async function log({ limit, json }: Request): Promise<number> {
  if (limit !== undefined && !/^[1-9]\d*$/.test(limit)) usageError('log', '--limit needs a whole number above 0')
  if (json && limit === undefined) {
    for await (const entry of readEntries()) printJson([entry])
    return 0
  }
  const most = Number(limit ?? 10)
  const summary = await summarise(most)
  if (json) printJson(summary.latest)
  else {
    sayIfPartial(summary.refusals)
    print(showSummary(summary, most))
  }
  return 0
}

export async function* readEntries(): AsyncGenerator<LogEntry> {
  let skipped = 0
  for await (const entry of readLog()) {
    if (entry) yield entry
    else skipped++
  }
  const why = `torn, in a later format, or over the limit of ${limits.jsonLineBytes} bytes`
  if (skipped > 0) printNotices([`skipped ${count(skipped, 'line')} of the log: ${why}`])
}

export function sayIfPartial({ isPartial }: { isPartial: boolean }): void {
  if (isPartial)
    printNotices([`past the limit of ${limits.talliedItems} distinct items, rare ones are left out or undercounted`])
}

type Summary = { total: number; latest: LogEntry[]; refusals: Tally<LogEntry> }

async function summarise(most: number): Promise<Summary> {
  let total = 0
  let latest: LogEntry[] = []
  const refusals = new Tally<LogEntry>()
  for await (const entry of readEntries()) {
    total++
    if (latest.push(entry) > 2 * most) latest = latest.slice(-most)
    if (!entry.allowed) refusals.add(`${entry.code} ${entry.reason}`, entry)
  }
  return { total, latest: latest.slice(-most), refusals }
}

function showSummary({ total, latest, refusals }: Summary, most: number): Line[] {
  if (total === 0) return ['No verdicts yet. Forks log theirs, and so does `dtree-guard hook --log`.']
  const frequent = refusals.groups.slice(0, most)
  return [
    `${count(total, 'verdict')}, ${refusals.total} refused, in ${logFiles().current}`,
    [paint('bold', 'Latest'), paint('dim', ' (time, policy, verdict, call)')],
    ...latest.map(entry => [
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
