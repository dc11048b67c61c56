import { printable } from '../../../guard/guard.ts'
import { oneLine } from '../view/blocks.ts'

// Text from a model, a file or the user, made to stay text in Markdown and in Mermaid. Code in it stays code.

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
  return piecesOf(text)
    .map(({ text, isCode }) => (isCode ? code(text) : plain(text)))
    .join('')
}

/** In a table a bar ends the cell even inside code, and no escape can keep a backslash before one. */
export function cell(text: string): string {
  if (text.includes('\\|')) return cell(text.replaceAll('\\|', '\\ |'))
  return piecesOf(text)
    .map(({ text, isCode }) => (isCode ? code(text).replaceAll('|', '\\|') : plain(text)))
    .join('')
}

const plain = (text: string): string => text.replace(syntax, '\\$&')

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
      const [, before = '', core = '', after = ''] = (linkLike.test(word) && punctuated.exec(word)) || ['', word]
      add(before, false)
      add(core, true)
      add(after, false)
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

/** Text of any number of lines: its paragraphs, line breaks, fenced code and diffs stay what they are. */
export function paragraphs(text: string): string {
  const lines = text.split(/\r?\n/)
  const blocks: string[] = []
  for (let start = 0, end = 0; start < lines.length; start = end) {
    const until = (isEnd: (line: string) => boolean): string[] => {
      for (end = start + 1; end < lines.length && !isEnd(lines[end] ?? ''); ) end++
      return lines.slice(start, end)
    }
    const [, fence, language] = opening.exec(lines[start] ?? '') ?? []
    if (fence) {
      const [, ...inside] = until(line => line.trim().startsWith(fence))
      blocks.push(fenced(inside.join('\n'), language === 'diff' ? 'diff' : 'text'))
      end++
    } else if (startsDiff(lines[start] ?? '')) blocks.push(fenced(until(line => !inDiff.test(line)).join('\n'), 'diff'))
    else {
      const words = until(line => line.trim() === '' || opening.test(line) || startsDiff(line))
      blocks.push(words.map(inline).filter(Boolean).join('\\\n'))
    }
  }
  return blocks.filter(Boolean).join('\n\n')
}

const opening = /^\s*(`{3,}(?!`)|~{3,}(?!~))([^`]*)$/
const inDiff = /^(?:[-+ \\]|@@|diff |index )/
const startsDiff = (line: string): boolean => /^(?:diff --git |--- \S|@@ )/.test(line)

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

/**
 * A label is read as Mermaid, then as Markdown, then as HTML, so all but words becomes an entity.
 * Mermaid also takes a line that holds "direction TB" for a statement, quoted or not.
 */
export function mermaidText(text: string): string {
  return printable(oneLine(text)).replace(
    /[^\p{L}\p{M}\p{N} ,?…]|(?<=direction) /giu,
    character => `#${character.codePointAt(0)};`,
  )
}

function longestTicks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0)
}
