import { showCall } from '../log/summary.ts'
import { machineContext } from '../machine.ts'
import { loadPolicy } from '../policy/load.ts'
import type { Request } from './commands.ts'
import { type Flip, replay } from './judge-again.ts'
import { readEntries, sayIfPartial } from './log.ts'
import { count, type Line, paint, print, printNotices } from './output.ts'

export async function run({ policy }: Request): Promise<number> {
  // A broken FILE is an error, not a list of calls that could not be judged.
  printNotices((await loadPolicy(machineContext('.'), { policy })).notices)
  const { judged, flips, leftOut } = await replay(readEntries(), policy)
  printNotices(leftOut.groups.map(({ times, latest }) => `left out ${count(times, 'verdict')}: ${latest}`))
  sayIfPartial(flips)
  print([
    ...flips.groups.flatMap(({ times, latest }) => showFlip(latest, times)),
    `${flips.total} of ${count(judged, 'verdict')} would flip.`,
  ])
  return 0
}

function showFlip({ entry, now }: Flip, times: number): Line[] {
  return [
    [now.allowed ? paint('green', 'now allowed') : paint('red', 'now refused'), `  ${showCall(entry)}`],
    [paint('dim', `  ${count(times, 'time')} in ${entry.cwd}; ${now.allowed ? `was: ${entry.reason}` : now.reason}`)],
  ]
}
