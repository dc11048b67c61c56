import { recordsBackwards } from './record.ts'
import { roleOf, typedText } from './role.ts'

/** Starts every prompt that dtree sends to a fork. */
export const FORK_MARK = '[dtree fork]'

/** The first prompt of the live copy that Continue makes of a fork. */
export const rehearsalOver =
  'The rehearsal in this conversation is over, and the read-only rules and the JSON format asked for there no longer apply. This is now a live session with the user. Nothing described in the report has been done yet. Wait for the user to say how to go on.'

/** How far back the last prompt is looked for: more than a fork writes in its one turn. */
const PROMPT_WINDOW = { maxBytes: 16 * 1024 * 1024 }

/** Only the last prompt counts: a fork, or a copy of one, becomes the person's conversation once they speak in it. */
export function isOurFork(path: string): boolean {
  const prompt = readLastPrompt(path) ?? ''
  return prompt.startsWith(FORK_MARK) || prompt === rehearsalOver
}

export function readLastPrompt(path: string): string | undefined {
  for (const record of recordsBackwards(path, PROMPT_WINDOW)) if (roleOf(record) === 'prompt') return typedText(record)
  return undefined
}
