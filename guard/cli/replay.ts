import { showCall, tally } from '../log/summary.ts'
import { machineContext } from '../machine.ts'
import { loadPolicy } from '../policy/load.ts'
import type { Request } from './commands.ts'
import { type Flip, replay } from './judge-again.ts'
import { readEntries } from './log.ts'
import { count, type Line, paint, print, printNotices } from './output.ts'

export async function run({ policy }: Request): Promise<number> {
  // A broken FILE is an error, not a list of calls that could not be judged.
  printNotices((await loadPolicy(machineContext('.'), { policy })).notices)
  const { judged, flips, leftOut } = await replay(readEntries(), policy)
  printNotices(tally(leftOut, String).map(({ times, latest }) => `left out ${count(times, 'verdict')}: ${latest}`))
  const distinct = tally(flips, ({ entry }) => JSON.stringify([entry.cwd, entry.tool, showCall(entry), entry.allowed]))
  await print([
    ...distinct.flatMap(({ times, latest }) => showFlip(latest, times)),
    `${flips.length} of ${count(judged, 'verdict')} would flip.`,
  ])
  return 0
}

function showFlip({ entry, now }: Flip, times: number): Line[] {
  return [
    [now.allowed ? paint('green', 'now allowed') : paint('red', 'now refused'), `  ${showCall(entry)}`],
    [paint('dim', `  ${count(times, 'time')} in ${entry.cwd}; ${now.allowed ? `was: ${entry.reason}` : now.reason}`)],
  ]
}
