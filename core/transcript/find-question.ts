import { setTimeout as sleep } from 'node:timers/promises'
import { mayNeedDecision } from '../notice/may-need-decision.ts'
import { openQuestions, type Question } from './question.ts'

export type QuestionFilter = (question: Question) => boolean

const onDiskMs = 3000
const unchangedMs = 120

/** As far as the text filter can tell, which costs no tokens. */
export const looksLikeQuestion: QuestionFilter = ({ questions, text }) =>
  questions !== undefined || mayNeedDecision(text)

/** The newest wanted one of the replies that the user has not answered. */
export function findQuestion(path: string, isWanted: QuestionFilter = () => true): Question | undefined {
  for (const question of openQuestions(path)) if (isWanted(question)) return question
  return undefined
}

/** Claude Code writes a reply, and then the records that end its turn, only after it has announced it. */
export async function awaitQuestion(path: string, isWanted?: QuestionFilter): Promise<Question | undefined> {
  let before: Question | undefined
  for (const deadline = Date.now() + onDiskMs; Date.now() < deadline; await sleep(unchangedMs)) {
    const question = findQuestion(path, isWanted)
    if (question && question.forkAt === before?.forkAt) return question
    before = question
  }
  return before
}
