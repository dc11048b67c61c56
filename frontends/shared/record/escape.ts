import { printable } from '../../../guard/guard.ts'
import { oneLine } from '../view/blocks.ts'

// Text from a model, a file or the user, made to stay text in Markdown and in Mermaid.

/** Inline syntax and HTML; what GitHub adds (tables, maths, bare links); and what starts a block. */
const markdownSyntax = /[\\`*_[\]<>&#~|$]|:(?=\/\/)|(?<=www)\.|^[-+=]|(?<=^\d+)[.)]/gi

export function inline(text: string): string {
  return printable(oneLine(text)).replace(markdownSyntax, '\\$&')
}

export function code(text: string): string {
  const content = printable(oneLine(text))
  const ticks = '`'.repeat(longestTicks(content) + 1)
  return ticks.length > 1 || content === '' ? `${ticks} ${content} ${ticks}` : `\`${content}\``
}

export function fenced(text: string): string {
  const content = printable(text.replaceAll('\r\n', '\n'))
  const fence = '`'.repeat(Math.max(3, longestTicks(content) + 1))
  return `${fence}text\n${content}\n${fence}`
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
