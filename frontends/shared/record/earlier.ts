import {
  closeTopics,
  isRoot,
  type Key,
  optionAt,
  parentOf,
  readIfWhole,
  type Tree,
  withUnseenReply,
} from '../../../core/session.ts'
import { oneLine } from '../view/blocks.ts'
import { decidedAt, outcomeOf } from './outcome.ts'
import { inRepositoryOf } from './repository.ts'

/** An answer that dtree did not see is looked for in its transcript, which is too slow to do for many. */
const mostTranscripts = 2

/** A line on the closest decision like the one at `key` that was made before in this repository. */
export function decidedBefore(id: string, tree: Tree, key: Key): string | undefined {
  const choice = tree.choices[key]
  if (!choice) return undefined
  let looks = 0
  for (const topic of closeTopics(choice, inRepositoryOf(tree.cwd))) {
    if (topic.id === id || (!topic.hasAnswer && ++looks > mostTranscripts)) continue
    const stored = readIfWhole(topic.id)
    const other = stored && withUnseenReply(stored)
    const answer = other && answerAt(other, topic.key, other.session !== tree.session)
    if (!answer) continue
    const question = other.choices[topic.key]?.question ?? ''
    const date = decidedAt(other).slice(0, 10)
    return `Decided on ${date}: ${oneLine(answer, 62)}, to "${oneLine(question, 70)}" (dtree show ${topic.id.slice(0, 6)})`
  }
  return undefined
}

/** Where the same conversation asks again, a reply that named no option was not the answer. */
function answerAt(tree: Tree, key: Key, takesAnyReply: boolean): string | undefined {
  const { chosen, answer } = outcomeOf(tree)
  const labels = chosen.filter(pick => parentOf(pick) === key).map(pick => optionAt(tree, pick)?.label)
  if (labels.length > 0) return labels.join(', ')
  return takesAnyReply && isRoot(key) && answer ? `"${oneLine(answer, 60)}"` : undefined
}
