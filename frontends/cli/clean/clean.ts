import { printable } from '../../../guard/guard.ts'
import { oneLine } from '../../shared/view/blocks.ts'
import { plural } from '../../shared/view/words.ts'
import { print, warn } from '../print.ts'
import { cleanTrees } from './trees.ts'

const dayMs = 86_400_000

export function clean({ olderThan, dryRun = false }: { olderThan: number; dryRun?: boolean }): void {
  const say = (line: string): void => print(printable(line))
  const verb = dryRun ? 'Would remove' : 'Removed'
  let trees = 0
  let forks = 0
  for (const cleaned of cleanTrees(Date.now() - olderThan * dayMs, dryRun)) {
    if (cleaned.result === 'removed') {
      say(`${verb} ${cleaned.id}  ${oneLine(cleaned.tree?.choices[1]?.question ?? '(no decision)', 70)}`)
      for (const path of cleaned.forks) say(`  with ${path}`)
      for (const path of cleaned.keptForks) say(`  but not ${path}: its last prompt is not dtree's`)
      trees++
      forks += cleaned.forks.length
    } else if (cleaned.result === 'kept') say(`Kept ${cleaned.id}. ${cleaned.why}`)
    else {
      warn(`Could not remove ${cleaned.id}: ${cleaned.why}`)
      for (const path of cleaned.forks) say(`${verb} ${path}, a fork of ${cleaned.id}`)
      forks += cleaned.forks.length
      process.exitCode = 1
    }
  }
  say(
    `${verb} ${plural(trees, 'tree')} older than ${plural(olderThan, 'day')}, and ${plural(forks, 'fork transcript')}.`,
  )
}
