import type { Context } from '../context.ts'
import { limits } from '../limits.ts'
import { type Scope, startingScope } from '../paths/scope.ts'
import type { Policy } from '../rules/policy.ts'
import { retype } from '../shell/expansion.ts'
import { quote } from '../shell/quote.ts'
import type { SimpleCommand } from '../shell/read.ts'
import type { TypedWord } from '../shell/word.ts'
import { pointingAt, refuse, type Span, show } from '../verdict.ts'
import { expandGlob, type Matches, refuseTooMany, type Spend, searchBudget } from './glob.ts'
import { isGlob, type Pattern, patternsOf, textOf } from './pattern.ts'
import { Whereabouts } from './whereabouts.ts'

/** The literal words that take the place of one typed word. */
export type Spelling = Matches & { span: Span; isGlob: boolean }

/** What bash would make of each word that has a glob, a `~` or simple braces. It allows nothing: the kernel does. */
export function spellOut(
  source: string,
  commands: SimpleCommand<TypedWord>[],
  policy: Policy,
  context: Context,
): Spelling[] {
  const scope = startingScope(policy, context)
  const where = new Whereabouts(scope)
  const spend = searchBudget()
  const spellings: Spelling[] = []
  let count = 0
  let length = 0
  const spell = (word: TypedWord): string[] => {
    const patterns = patternsOf(word, source, context.home)
    if (!patterns) return [word.text]
    const found = patterns.map(pattern => {
      length += textOf(pattern).length
      if (length > limits.commandLength) refuseTooMany(`it spells out to more than ${limits.commandLength} characters`)
      const matches = expand(pattern, { ...scope, directories: where.directories }, spend)
      count += matches.words.length
      if (count > limits.spelledWords) refuseTooMany(`it spells out to more than ${limits.spelledWords} words`)
      return matches
    })
    const words = found.flatMap(each => each.words)
    spellings.push({
      span: word.span,
      isGlob: patterns.some(isGlob),
      words,
      closed: found.flatMap(each => each.closed),
    })
    return words
  }
  for (const { words, operator } of commands) {
    const literal = words.flatMap(word => pointingAt(word.span, () => spell(word)))
    pointingAt(words[1]?.span, () => where.pass(literal, operator))
  }
  return spellings
}

function expand(pattern: Pattern, scope: Scope, spend: Spend): Matches {
  const text = textOf(pattern)
  const directories = text.startsWith('/') ? ['/'] : scope.directories
  if (!isGlob(pattern) || directories.length === 0) return { words: [text], closed: [] }
  const [first, ...others] = directories.map(each => expandGlob(pattern, { ...scope, directories: [each] }, spend))
  if (first && others.every(other => JSON.stringify(other) === JSON.stringify(first))) return first
  return refuse({
    code: 'glob',
    reason: `what ${show(text)} matches depends on whether a cd before it runs`,
    hint: 'start the line with cd DIR &&, or write the folder into the glob',
  })
}

/** A word of the literal text, and where it was typed. */
export type Origin = { span: Span; word: string; from: Spelling }

/** The text with each spelling in place of its word. `typedAt` takes a position in it back to the typed text. */
export function writeOut(source: string, spellings: Spelling[]) {
  const origins: Origin[] = []
  const shifts: { end: number; by: number }[] = []
  let text = ''
  let copied = 0
  for (const from of spellings) {
    text += source.slice(copied, from.span[0])
    for (const [index, word] of from.words.entries()) {
      // Bare, a word with = could become an assignment, or something that zsh expands.
      const written = word.includes('=') ? quote(word) : retype(word)
      text += index > 0 ? ` ${written}` : written
      origins.push({ span: [text.length - written.length, text.length], word, from })
    }
    copied = from.span[1]
    shifts.push({ end: text.length, by: copied - text.length })
  }
  const typedAt = (at: number): number => at + (shifts.findLast(({ end }) => end <= at)?.by ?? 0)
  return { text: text + source.slice(copied), origins, typedAt }
}
