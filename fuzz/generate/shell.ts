import fc from 'fast-check'
import { joined, pieceOf, weighted } from './pick.ts'

const punctuation = fc.constantFrom(...' \t\n\'"\\$`!#%&()*+,-./:;<=>?@[]^_{|}~')
const syntax = pieceOf(String.raw`
  '' "" \\ \" \' \$ $' $" $( $(( )) $[ $x $1 $$ $? $_ $= $~ $^ $+x <( >( =( =ls ~+ ~- ~root a=~ :~ a=b {} {a,b} {1..3}
  {a..c} @{ ^{ @{u} ^{} .. [a] [[ ]] <1-9> <-> ** (.) (a|b) !! !$ ## && || |& ;; &! &| 2>&1 2>/dev/null 2> >&2 << <<< %1
  -- if then do done time noglob
`)
/** What JavaScript, a locale or a terminal may take for a space, a line end or nothing at all. */
const unusual = fc.constantFrom(
  ...'\0\x01\x07\b\v\f\r\x1b\x7f\x85\xa0\xad\u1680\u2003\u200b\u2028\u2029\u202e\u3000\ufeff\ufffd',
  // The second bytes of these are among those that zsh uses inside as tokens.
  ...'éÃăąĐğ￥＄日😀\u0301',
  '\ud800',
  '\\\n',
  ' \\\n',
)

export const fragment = weighted([4, pieceOf('a b x 1 2 src')], [5, punctuation], [3, syntax], [1, unusual])

/** The text of a word, before any quoting. */
export const awkwardText = joined(fragment, 0, 5)

const quotings = [
  (text: string) => text.replace(/[^\w./:,+@%=-]/gu, char => (char === '\n' ? "'\n'" : `\\${char}`)),
  (text: string) => `'${text.replaceAll("'", "'\\''")}'`,
  (text: string) => `"${text.replace(/[$`"\\]/g, '\\$&')}"`,
  (text: string) => text.replace(/./gsu, char => (char === '\n' ? '"\n"' : `\\${char}`)),
]

/** Each number chooses how a stretch of a word is quoted. With none, a word is quoted only where it must be. */
export type Spelling = number[]
export const spelling: fc.Arbitrary<Spelling> = fc.array(fc.nat(quotings.length - 1), { maxLength: 3 })

/** Quotes a word correctly, without the guard's own code. */
export function spell(word: string, styles: Spelling = []): string {
  if (styles.length === 0) return /^(?:[\w./:,+@%-][\w./:,+@%=-]*|\[|\])$/.test(word) ? word : spell(word, [1])
  const chars = [...word]
  const size = Math.ceil(chars.length / styles.length)
  const typed = styles.map((style, at) => quotings[style]?.(chars.slice(at * size, (at + 1) * size).join(''))).join('')
  return typed === '' ? "''" : typed.replace(/^=/, '\\=')
}

/** A word as typed, whose quoting may well be wrong. */
export const typedWord = joined(
  weighted(
    [4, fragment],
    [2, awkwardText.map(text => `'${text}'`)],
    [3, awkwardText.map(text => `"${text}"`)],
    [1, fragment.map(text => `\\${text}`)],
    [2, fc.tuple(awkwardText, spelling).map(([text, styles]) => spell(text, styles))],
  ),
  1,
  3,
)

export const operator = fc.constantFrom(' | ', ' && ', ' || ', '; ', '\n', '|', '&&', '||', ';', ' |\n', ' # a\n')
const ending = weighted([8, fc.constant('')], [1, fc.constantFrom(' 2>/dev/null', ' 2>&1', ' 2> /dev/null')])

/** One command, or a few joined by operators. */
export function lineOf(command: fc.Arbitrary<string>): fc.Arbitrary<string> {
  const part = fc.tuple(operator, command, ending)
  return weighted([3, part.map(only => [only])], [1, fc.array(part, { minLength: 1, maxLength: 4 })]).map(parts =>
    parts.flat().slice(1).join(''),
  )
}
