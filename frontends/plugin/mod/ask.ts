import type { Answer } from '../../../core/session.ts'
import type { Host } from './host.ts'
import { type Pane, paneRequest } from './pane.ts'

const dialog = { ...paneRequest, focus: true, closeOnEscape: true } as const

/** Takes an AskUserQuestion in the pane. Returns the tool's result, or undefined to leave it to the native dialog. */
export async function askInPane($: Host, pane: Pane, callId: string, questions: unknown): Promise<object | undefined> {
  const { id } = paneRequest
  pane.isAsking = true
  try {
    // On a narrow terminal Claude Code does not place the pane, and `wait: true` would then hang on a pane that nobody
    // sees. Opening it without waiting first tells whether it is placed.
    const isTaken =
      (await $.ui.open(paneRequest)).isPlaced &&
      (await pane.call((engine, where) => engine.ask(where, callId, { questions })))
    if (!isTaken) {
      await $.ui.close({ id })
      return undefined
    }
    const answered = (await $.ui.open({ ...dialog, wait: true })).value as Answer['byQuestion']
    return answered && toolResult(questions, answered)
  } catch {
    return undefined
  } finally {
    pane.isAsking = false
    pane.notify(engine => engine.askOver())
  }
}

function toolResult(questions: unknown, answered: NonNullable<Answer['byQuestion']>): object {
  const annotated = answered.filter(({ notes, preview }) => notes || preview)
  return {
    questions,
    answers: Object.fromEntries(answered.map(({ question, answer }) => [question, answer])),
    annotations: Object.fromEntries(
      annotated.map(({ question, notes, preview }) => [
        question,
        { ...(notes && { notes }), ...(preview && { preview }) },
      ]),
    ),
  }
}
