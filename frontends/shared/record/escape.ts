import { printable } from '../../../guard/guard.ts'
import { oneLine } from '../view/blocks.ts'

// Text from a model, a file or the user, made to stay text in Markdown. Code in it stays code.
// A Markdown serialiser would do only the backslashes: it neither finds the code in such text nor knows what GitHub links.

const syntax = new RegExp(
  [
    /[\\`*[\]<>~|$]/,
    // Inside a word, an underscore is no emphasis.
    /(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/u,
    /&(?=[#\w])/,
    // What opens a heading, or closes one.
    /^#|#$/,
    // What starts a list, or underlines a heading or a table's head.
    /^[-+=:]|(?<=^\d{1,9})[.)]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'giu',
)

const codeSpan = /(?<!`)(`{1,9})(?!`)(.+?)(?<!`)\1(?!`)/g
/** GitHub makes a link or a mention of such a word, escaped or not. Only in code does it stay text. */
const linkLike = /:\/\/|www\.|@./i
const punctuated = /^([("']{0,3})(.*?)([)"'.,;:!?]{0,3})$/

type Piece = { text: string; isCode: boolean }

/** One line. */
export function inline(text: string): string {
  return escaped(text, code)
}

/** In a table a bar ends the cell even inside code, and no escape can keep a backslash before one. */
export function cell(text: string): string {
  return escaped(text.replaceAll('\\|', '\\ |'), inside => code(inside).replaceAll('|', '\\|'))
}

function escaped(text: string, asCode: (inside: string) => string): string {
  return piecesOf(text)
    .map(piece => (piece.isCode ? asCode(piece.text) : piece.text.replace(syntax, '\\$&')))
    .join('')
}

/** A line as prose and code in turn. A word that would become a link counts as code, without its punctuation. */
function piecesOf(text: string): Piece[] {
  const pieces: Piece[] = []
  const add = (text: string, isCode: boolean): void => {
    const last = pieces.at(-1)
    // The ticks of two spans side by side would run together.
    if (last?.isCode === isCode) last.text += text
    else if (text !== '') pieces.push({ text, isCode })
  }
  // A split gives prose, ticks and code in turn.
  for (const [index, part] of printable(oneLine(text)).split(codeSpan).entries()) {
    if (index % 3 === 2) add(part, true)
    if (index % 3 !== 0) continue
    for (const word of part.split(/( )/)) {
      const [, opening = word, link = '', closing = ''] = (linkLike.test(word) && punctuated.exec(word)) || []
      add(opening, false)
      add(link, true)
      add(closing, false)
    }
  }
  return pieces
}

export function code(text: string): string {
  const content = printable(text.replace(/[\r\n]+/g, ' ')).trim() || ' '
  const ticks = '`'.repeat(longestTicks(content) + 1)
  return ticks.length > 1 ? `${ticks} ${content} ${ticks}` : `\`${content}\``
}

/** No other language is passed on, since GitHub draws some, such as Mermaid. Tabs stay, so that a diff still applies. */
export function fenced(text: string, language: 'text' | 'diff' = 'text'): string {
  const content = text.replaceAll('\r\n', '\n').replace(/\n$/, '').split('\t').map(printable).join('\t')
  const fence = '`'.repeat(Math.max(3, longestTicks(content) + 1))
  return `${fence}${language}\n${content}\n${fence}`
}

const fenceOpening = /^\s*(`{3,}(?!`)|~{3,}(?!~))([^`]*)$/
const diffStart = /^(?:diff --git |--- \S|@@ )/
const diffLine = /^(?:[-+ \\]|@@|diff |index )/

/** Text of any number of lines: its paragraphs, line breaks, fenced code and diffs stay what they are. */
export function paragraphs(text: string): string {
  const lines = text.split(/\r?\n/)
  let at = 0
  /** The next line, and those after it up to the first that `isEnd` takes. */
  const takeUntil = (isEnd: (line: string) => boolean): string[] => {
    const start = at++
    while (at < lines.length && !isEnd(lines[at] ?? '')) at++
    return lines.slice(start, at)
  }
  const blocks: string[] = []
  while (at < lines.length) {
    const first = lines[at] ?? ''
    const [, fence, language] = fenceOpening.exec(first) ?? []
    if (fence) {
      const [, ...inside] = takeUntil(line => line.trim().startsWith(fence))
      blocks.push(fenced(inside.join('\n'), language === 'diff' ? 'diff' : 'text'))
      at++
    } else if (diffStart.test(first)) {
      blocks.push(fenced(takeUntil(line => !diffLine.test(line)).join('\n'), 'diff'))
    } else {
      const prose = takeUntil(line => line.trim() === '' || fenceOpening.test(line) || diffStart.test(line))
      blocks.push(prose.map(inline).filter(Boolean).join('\\\n'))
    }
  }
  return blocks.filter(Boolean).join('\n\n')
}

/** `text` after `lead`, which is Markdown already. Code that it starts with goes below. */
export function after(lead: string, text: string): string {
  const body = paragraphs(text)
  return /^`{3,}\w+\n/.test(body) ? `${lead}\n\n${body}` : `${lead} ${body}`.trimEnd()
}

/** A list of items that are Markdown already, each of any number of lines. */
export function list(items: string[], isNumbered = false): string {
  const marked = items.filter(Boolean).map((item, index) => {
    const marker = isNumbered ? `${index + 1}. ` : '- '
    return marker + item.replace(/\n(?!\n)/g, `\n${' '.repeat(marker.length)}`)
  })
  return marked.join('\n')
}

/** Nothing, where there is nothing to put under the heading. */
export function section(heading: string, body: string[]): string[] {
  return body.some(Boolean) ? [heading, ...body.filter(Boolean)] : []
}

function longestTicks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0)
}
