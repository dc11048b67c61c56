import fc from 'fast-check'
import { inOrder, joined, pieceOf, weighted } from './pick.ts'

/** Names that a program would take for flags, or a shell for syntax. */
export const hostileNames = [
  ...'-o --output=x -i -w -f -r -delete -exec --pre=sh -- - +1f @a x=y ~ =ls #a !a * [a] {a,b} $(id) `id` a;b a|b >a'.split(
    ' ',
  ),
  ...["it's", 'a"b', 'a\\b', 'a b', 'a\nb'],
]

const plainNames = 'a b c A ab a.ts b.ts a-b a1 a2 .a .b.ts ..a ] ^a é 日本 😀 \uFB01'.split(' ')
const name = weighted([3, fc.constantFrom(...plainNames)], [1, fc.constantFrom(...hostileNames)])

/** A folder's entries by name: null for a file, a symlink's target, or another folder. */
export type Tree = { [name: string]: null | string | Tree }

export function treeOf(depth: number): fc.Arbitrary<Tree> {
  const leaf = weighted<null | string>([4, fc.constant(null)], [1, pieceOf('. ./nowhere ../a')])
  const entry = depth > 1 ? fc.oneof(leaf, treeOf(depth - 1)) : leaf
  return fc.dictionary(name, entry, { minKeys: depth * 2, maxKeys: depth * 6, size: 'max' })
}

const member = pieceOf(
  String.raw`a b c A 1 . a-c c-a 0-9 - ] [ ! ^ * é 😀 \] '-' "!" \\ [:alpha:] [:digit:] [:upper:] [:punct:]`,
)
const bracket = inOrder('[', fc.constantFrom('', '', '!', '^'), joined(member, 0, 3), ']')
const quoted = pieceOf(String.raw`'*' "?" \* \[ '[a]' '{a,b}' \, "." '-' \\ "'" '~' "/" '$(id)' \! '' ""`)
const piece = weighted(
  [8, pieceOf('* * * ? **')],
  [5, pieceOf('a b . .ts - é ] [ , = ! + @')],
  [3, bracket],
  [2, quoted],
)
const list = inOrder('{', joined(joined(weighted([9, piece], [1, pieceOf('/ {a,b} ~')]), 0, 2), 2, 3, ','), '}')
const range = pieceOf('{1..3} {2..-1} {01..3} {-01..1} {a..c} {C..A} {1..5..2} {a..3} {a} {}')
const part = weighted(
  [5, fc.constant('*')],
  [10, joined(weighted([12, piece], [2, list], [1, range]), 1, 3)],
  [2, pieceOf('. .. a b nowhere')],
)

/** A word, as typed, with globs, braces, quotes or a `~`. It goes at most three folders up. */
export const expandingWord = inOrder(
  weighted([8, fc.constant('')], [1, pieceOf('~/ ./')]),
  weighted([3, part], [2, joined(part, 2, 3, '/')], [1, inOrder(part, '//', part)]),
  weighted([8, fc.constant('')], [1, fc.constant('/')]),
)

const wide = pieceOf(`
  * ./* .* */* */ ?? -* *x *x ?o ?i *te *.* .[a-z]* [a-z]* ../*/* ~ ~/* ~/.*/* {a,-o} s*/* c*/*/* s*/*.js *.txt *.yml`)
const likeIt = fc.constantFrom<(word: string) => string>(
  word => `${word.slice(0, -1)}?`,
  word => `${word.slice(0, 2)}*`,
  word => `{${word},a}`,
  word => `${word}/*`,
  word => `${word}{,}`,
)

/** The same commands, with one word made to expand, or one more that does. Some start in `folder`. */
export function withExpansions(texts: fc.Arbitrary<string>, folder: string): fc.Arbitrary<string> {
  const start = weighted([2, fc.constant('')], [1, fc.constant(`cd ${folder} && `)])
  const change = fc.oneof(
    likeIt,
    wide.map(other => () => other),
    wide.map(other => (word: string) => `${word} ${other}`),
  )
  return fc.tuple(start, texts, fc.nat(2), change).map(([before, text, back, changed]) => {
    const words = text.split(' ')
    const at = Math.max(words.length - 1 - back, 0)
    return before + words.with(at, changed(words[at] as string)).join(' ')
  })
}
