import type { AskQuestion } from '../transcript/question.ts'
import type { Explanation } from './events.ts'
import { letters } from './keys.ts'
import { maxOptions, recommendedTag, sameLabel } from './reply-schemas.ts'
import type { Choice } from './tree.ts'

/** An AskUserQuestion can be shown and answered before any model has explained it. */
export function choiceFromQuestion({ question, header, multiSelect, options }: AskQuestion): Choice {
  const tagged = options.find(({ label }) => recommendedTag.test(label))
  return {
    question,
    header,
    multiSelect,
    options: options.map(({ label, description, preview }) => ({ label, meaning: description, preview })),
    recommendation: tagged && { label: tagged.label, why: '' },
  }
}

/** Options that are already there keep their place, label and meaning: letters and answers must not move. */
export function withExplanation(existing: Choice | undefined, explanation: Explanation): Choice {
  const choice = existing
    ? {
        ...existing,
        context: explanation.context,
        options: existing.options.map(option => {
          const explained = explanation.options.find(({ label }) => sameLabel(label, option.label))
          return { ...explained, ...option, meaning: option.meaning || explained?.meaning }
        }),
      }
    : { ...explanation, options: explanation.options.slice(0, maxOptions) }
  return { ...choice, recommendation: recommendationIn(choice, explanation) ?? existing?.recommendation ?? null }
}

function recommendationIn({ options }: Choice, { recommendation }: Explanation): Choice['recommendation'] {
  if (!recommendation) return undefined
  const byLetter = options[[...letters].indexOf(recommendation.label.toLowerCase())]
  const option = options.find(({ label }) => sameLabel(label, recommendation.label)) ?? byLetter
  return { label: option?.label ?? recommendation.label, why: recommendation.why }
}

export function withOwnOption(choice: Choice, label: string): Choice {
  const isNew = !choice.options.some(option => sameLabel(option.label, label))
  if (!isNew || choice.options.length >= maxOptions) return choice
  return { ...choice, options: [...choice.options, { label, own: true }] }
}
