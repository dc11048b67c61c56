import { recordsBackwards } from './record.ts'
import { roleOf, typedText } from './role.ts'

/** Starts every prompt that dtree sends to a fork. */
export const FORK_MARK = '[dtree fork]'

/** How far back the last prompt is looked for: more than a fork writes in its one turn. */
const PROMPT_WINDOW = { maxBytes: 16 * 1024 * 1024 }

/** Only the last prompt counts: a fork that the person has carried on with is their conversation. */
export function isOurFork(path: string): boolean {
  return readLastPrompt(path)?.startsWith(FORK_MARK) ?? false
}

export function readLastPrompt(path: string): string | undefined {
  for (const record of recordsBackwards(path, PROMPT_WINDOW)) if (roleOf(record) === 'prompt') return typedText(record)
  return undefined
}
