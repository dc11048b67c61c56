import type { Choice } from '../../../core/session.ts'

// Whether two decisions are about the same thing, by their words alone.

/** The words of a question and of its options' labels, each list joined by spaces. */
export type Topic = { asked: string; offered: string }

/** Words that any question may have. */
const common = new Set(
  `a about also an and approach are as at be by can choose do does for from go how i if in into is it its keep like me
  my new next no not now of on one option or other our pick prefer proceed recommended s shall should t take than that
  the them then these this to too us use used using want way we what when where which will with would yes you your`.split(
    /\s+/,
  ),
)

export function topicOf({ question, options }: Choice): Topic {
  return { asked: wordsOf(question), offered: wordsOf(options.map(({ label }) => label).join(' ')) }
}

type Likeness = {
  /** A quick look at any text that holds another topic's words: most topics share none. */
  mayBeClose: (text: string) => boolean
  /** Up to 1 for nearly the same question or options, or half of all the words. For any other topic, 0. */
  scoreOf: (other: Topic) => number
}

export function likeness(topic: Topic): Likeness {
  const asked = setOf(topic.asked)
  const offered = setOf(topic.offered)
  const all = new Set([...asked, ...offered])
  const anyWord = new RegExp([...all].join('|'))
  return {
    mayBeClose: text => all.size > 0 && anyWord.test(text),
    scoreOf(other) {
      const question = overlap(asked, setOf(other.asked))
      const whole = overlap(all, setOf(`${other.asked} ${other.offered}`))
      const isSameChoice = offered.size > 1 && overlap(offered, setOf(other.offered)) >= 0.8
      return question >= 0.8 || isSameChoice || whole >= 0.5 ? (question + whole) / 2 : 0
    },
  }
}

/** Each Han character counts as a word, since no spaces part them. Plurals and tenses are cut roughly. */
function wordsOf(text: string): string {
  const spaced = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\u4e00-\u9fff]/g, ' $& ')
  const words = (spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).filter(word => !common.has(word))
  return [...new Set(words.map(word => word.replace(/(?<=...)(?:ing|ed|es|e|s)$/, '')))].join(' ')
}

const setOf = (words: string): Set<string> => new Set(words.split(' ').filter(Boolean))

/** The Sørensen–Dice coefficient. */
function overlap(one: Set<string>, other: Set<string>): number {
  let shared = 0
  for (const word of other) if (one.has(word)) shared++
  return shared && (2 * shared) / (one.size + other.size)
}
