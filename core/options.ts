import * as z from 'zod'

/** What a user can set, as plugin options or as flags. */
export const optionsSchema = z.object({
  /** The small model proposes options from the reply alone, and picking one analyses it. */
  cheap: z.boolean().default(false),
  parallel: z.int().min(1).max(8).default(3),
  /** US dollars for one question, by Claude Code's own estimate. */
  spendCap: z.number().positive().default(5),
  /** Seconds for one fork. */
  timeLimit: z.number().positive().max(86_400).default(300),
  maxTurns: z.int().min(1).default(30),
})

export type Options = z.infer<typeof optionsSchema>
