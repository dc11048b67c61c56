import fc from 'fast-check'
import { fragment } from './shell.ts'

type Mutation = (words: string[], at: number, extra: string) => string[]

function merge(words: string[], at: number, glue: (next: string) => string): string[] {
  return words.toSpliced(at, 2, (words[at] ?? '') + glue(words[at + 1] ?? ''))
}

const mutations: Mutation[] = [
  (words, at, extra) => words.toSpliced(at, 0, extra),
  (words, _, extra) => [...words, extra],
  (words, at, extra) => words.toSpliced(at, 1, extra),
  (words, at) => words.toSpliced(at, 1),
  (words, at) => words.toSpliced(at, 0, '--'),
  // Reorder, repeat.
  (words, at) => [...words.toSpliced(at, 1), ...words.slice(at, at + 1)],
  (words, at) => [...words, ...words.slice(at, at + 1)],
  // Bundle with the next flag, or with one from outside; join a value; abbreviate; negate.
  (words, at) => merge(words, at, next => next.replace(/^-/, '')),
  (words, at, extra) => words.toSpliced(at, 1, (words[at] ?? '') + extra.replace(/^-/, '')),
  (words, at) => merge(words, at, next => `=${next}`),
  (words, at) => words.toSpliced(at, 1, (words[at] ?? '').slice(0, -1)),
  (words, at) => words.toSpliced(at, 1, (words[at] ?? '').replace(/^--/, '--no-')),
]

/** Changes a command's arguments in one or two places, bringing in words from `extra`. */
export function mutateWords(words: fc.Arbitrary<string[]>, extra: fc.Arbitrary<string>): fc.Arbitrary<string[]> {
  const steps = fc.array(fc.tuple(fc.constantFrom(...mutations), fc.nat(11), extra), { minLength: 1, maxLength: 2 })
  return fc
    .tuple(words, steps)
    .map(([start, changes]) =>
      changes.reduce(
        (now, [mutate, place, word]) => mutate(now, 1 + (place % Math.max(now.length - 1, 1)), word),
        start,
      ),
    )
}

/** Cuts into the typed text, with no regard for its quoting. */
export function mutateText(text: fc.Arbitrary<string>, piece = fragment): fc.Arbitrary<string> {
  const edits = fc.array(fc.tuple(fc.nat(4000), fc.nat(2), piece), { minLength: 1, maxLength: 3 })
  return fc.tuple(text, edits).map(([start, changes]) =>
    changes.reduce((now, [place, cut, added]) => {
      const at = place % (now.length + 1)
      return now.slice(0, at) + added + now.slice(at + cut)
    }, start),
  )
}
