import * as z from 'zod'

const option = z.object({
  label: z.string(),
  description: z.string().default(''),
  preview: z.string().optional(),
})

/** Earlier versions of Claude Code call the preview `markdown`. */
const askOption = option
  .extend({ markdown: z.string().optional() })
  .transform(
    ({ markdown, ...rest }): z.infer<typeof option> => (markdown === undefined ? rest : { preview: markdown, ...rest }),
  )

/** One question of an AskUserQuestion call. */
export const askQuestion = z.object({
  question: z.string(),
  header: z.string().default(''),
  multiSelect: z.boolean().default(false),
  options: z.array(askOption),
})

export const askInput = z.object({ questions: z.array(askQuestion).min(1) })

export type AskQuestion = z.infer<typeof askQuestion>
