import * as z from 'zod'
import { askInput, askQuestion } from './ask-question.ts'
import { liveRecords } from './live.ts'
import { blocksOf, textOf } from './record.ts'
import { type Reply, unansweredReplies } from './replies.ts'

/** A reply that waits for the user. Whether its text really asks something is for the caller to judge. */
export const questionSchema = z.object({
  /** Stays the same whatever follows: an AskUserQuestion's tool_use id, or the uuid of the reply's last record. */
  id: z.string(),
  /** The whole message. It can be empty beside `questions`. */
  text: z.string(),
  /** For `--resume-session-at`. */
  forkAt: z.string().optional(),
  effort: z.string().optional(),
  /** As it was asked for. The name in a reply can be one that Bedrock, Vertex or a gateway does not take. */
  model: z.string().optional(),
  /** Set for a pending AskUserQuestion. */
  questions: z.array(askQuestion).min(1).max(9).optional(),
  /** The trees of recent questions that this one may repeat, each with what the user replied to it. */
  earlier: z.array(z.object({ id: z.string().regex(/^[0-9a-f]{12}$/), reply: z.string() })).optional(),
})

export type Question = z.infer<typeof questionSchema>

/** Undefined once the person has spoken, while a turn is under way, and after an API error. */
export function readQuestion(path: string): Question | undefined {
  for (const reply of unansweredReplies(path)) return toQuestion(reply)
  return undefined
}

/**
 * Every reply that the person has yet to answer, newest first. There are several when the model has also replied
 * to a task notification or a `!` command, which leaves the question before it open.
 */
export function* openQuestions(path: string): Generator<Question> {
  for (const reply of unansweredReplies(path)) {
    const question = toQuestion(reply)
    if (question) yield question
  }
}

/** The uuid of the conversation's newest record. */
export function readLeaf(path: string): string | undefined {
  for (const record of liveRecords(path)) if (record.type !== 'progress') return record.uuid
  return undefined
}

function toQuestion(reply: Reply): Question | undefined {
  const { records, last, answered } = reply
  const text = textOf(...records)
  const shared = { text, effort: last.effort, model: last.requestedModel }
  const calls = records.flatMap(record => blocksOf(record, 'tool_use'))
  if (calls.length === 0) {
    const isFinal = text !== '' && last.message?.stop_reason !== 'tool_use'
    return isFinal ? { ...shared, id: last.uuid, forkAt: reply.turnEnd } : undefined
  }

  const pending = calls.find(({ name, id }) => name === 'AskUserQuestion' && !answered.has(id))
  const questions = askInput.safeParse(pending?.input).data?.questions
  return pending?.id && questions ? { ...shared, id: pending.id, forkAt: beforeCalls(reply), questions } : undefined
}

/** The fork point lies before all the message's calls, which have no results yet, and on text rather than on thinking. */
function beforeCalls({ records, before }: Reply): string | undefined {
  const firstCall = records.findIndex(record => blocksOf(record, 'tool_use').length > 0)
  return records.slice(0, firstCall).findLast(record => textOf(record) !== '')?.uuid ?? before
}
