import { currentRecords } from './current-branch.ts'
import { blocksOf } from './record.ts'
import { roleOf, typedText } from './role.ts'
import { withoutTakenBack } from './taken-back.ts'

// Questions that the conversation has gone past. They are looked for only near its end.

const WINDOW = { maxBytes: 8 * 1024 * 1024 }
const RECENT_PROMPTS = 4

/** Every id that a question of the last few turns could have, newest first. */
export function* recentReplyIds(path: string): Generator<string> {
  let prompts = 0
  for (const record of currentRecords(path, WINDOW)) {
    const role = roleOf(record)
    if (role === 'prompt' && ++prompts > RECENT_PROMPTS) return
    if (role !== 'reply') continue
    const [call] = blocksOf(record, 'tool_use')
    if (!call) yield record.uuid
    else if (call.name === 'AskUserQuestion' && call.id) yield call.id
  }
}

/** What the person replied, if that is near the end. Answers to several questions take a line each. */
export function readAnswerTo(path: string, questionId: string): string | undefined {
  let nextPrompt: string | undefined
  for (const record of withoutTakenBack(currentRecords(path, WINDOW))) {
    if (record.uuid === questionId) return nextPrompt
    if (roleOf(record) === 'prompt') nextPrompt = typedText(record)
    if (!blocksOf(record, 'tool_result').some(result => result.tool_use_id === questionId)) continue
    const answers = Object.entries(record.toolUseResult?.answers ?? {})
    // Someone who dismisses the dialog answers in their next prompt.
    if (answers.length === 0) return nextPrompt
    return answers.map(([question, answer]) => (answers.length > 1 ? `${question} ${answer}` : answer)).join('\n')
  }
  return undefined
}
