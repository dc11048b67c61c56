import { join } from 'node:path'
import { UserError } from '../errors.ts'
import { transcriptFolder } from '../transcript/folder.ts'
import { readAnswerTo } from '../transcript/past-questions.ts'
import { reduce } from '../tree/reduce.ts'
import type { Tree } from '../tree/tree.ts'

/** The tree with the reply that the user gave while dtree was not running, if the transcript still has it. */
export function withUnseenReply(tree: Tree): Tree {
  if (tree.closed) return tree
  try {
    const reply = readAnswerTo(join(transcriptFolder(tree.cwd, process.env), `${tree.session}.jsonl`), tree.asking.id)
    if (!reply || reply === tree.takenBack) return tree
    // A question back is no answer. AskUserQuestion's answers repeat their questions, but do not end in one.
    return /[?？؟]\s*$/.test(reply) ? tree : reduce(tree, { type: 'closed', at: tree.openedAt, reply })
  } catch (error) {
    if (error instanceof UserError) return tree
    throw error
  }
}
