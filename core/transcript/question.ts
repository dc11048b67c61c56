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
const askQuestion = z.object({
  question: z.string(),
  header: z.string().default(''),
  multiSelect: z.boolean().default(false),
  options: z.array(askOption),
})

/** A key has one digit for its question. */
const askQuestions = z.array(askQuestion).min(1).max(9)

export const askInput = z.object({ questions: askQuestions })

export type AskQuestion = z.infer<typeof askQuestion>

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
  questions: askQuestions.optional(),
  /** The trees of recent questions that this one may repeat, each with what the user replied to it. */
  earlier: z.array(z.object({ id: z.string().regex(/^[0-9a-f]{12}$/), reply: z.string() })).optional(),
})

export type Question = z.infer<typeof questionSchema>
