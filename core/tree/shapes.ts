import * as z from 'zod'

export const maxOptions = 8
const maxSteps = 4

const line = z.string().trim().min(1)
const reversibleSchema = z.enum(['yes', 'costly', 'no'])

export const optionSchema = z.object({
  label: line,
  meaning: z.string(),
  leadsTo: z.string(),
  pros: z.array(z.string()),
  cons: z.array(z.string()),
  reversible: reversibleSchema,
})

/** An option that nobody has analysed yet has only its label. */
export const sketchedOptionSchema = optionSchema.partial().required({ label: true })

export const decisionSchema = z.object({
  question: line,
  context: z.string(),
  options: z.array(optionSchema).min(1).max(maxOptions),
  recommendation: z.object({ label: line, why: z.string() }).nullable(),
})

/** What the small model proposes in the cheap mode. */
export const sketchSchema = z.object({ question: line, options: z.array(sketchedOptionSchema).min(2).max(maxOptions) })

const citationSchema = z.object({ path: line, line: z.int(), quote: z.string(), claim: z.string() })

export const reportSchema = z.object({
  outcome: line,
  // Surplus steps join the last one: that loses nothing, and is not worth a paid repair.
  steps: z
    .array(z.string())
    .overwrite(steps =>
      steps.length > maxSteps ? [...steps.slice(0, maxSteps - 1), steps.slice(maxSteps - 1).join('; ')] : steps,
    ),
  changes: z.array(z.object({ path: line, what: z.string() })),
  evidence: z.array(citationSchema),
  risks: z.array(z.string()),
  unknowns: z.array(z.string()),
  reversible: reversibleSchema,
  next: decisionSchema.nullable(),
})

export const checkedReportSchema = reportSchema.extend({
  evidence: z.array(citationSchema.extend({ verified: z.boolean() })),
})

export type Reversible = z.infer<typeof reversibleSchema>
export type Decision = z.infer<typeof decisionSchema>
export type Report = z.infer<typeof reportSchema>
export type CheckedReport = z.infer<typeof checkedReportSchema>

/** Labels are the same answer if they differ only in case, spacing, a final stop or a "(Recommended)" tag. */
export function sameLabel(one: string, other: string): boolean {
  return plainLabel(one) === plainLabel(other)
}

export const recommendedTag = /\(recommended\)$/i

function plainLabel(label: string): string {
  const spaced = label.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim()
  return spaced
    .replace(recommendedTag, '')
    .replace(/[.。]$/, '')
    .trim()
}
