import { printable } from '../../../guard/printable.ts'
import type { Action } from '../actions.ts'

// The view model. It is plain JSON, and every text in it has been through `printable`.

export type Tone = 'plain' | 'strong' | 'dim' | 'good' | 'warn' | 'bad' | 'accent' | 'code'
export type Span = { text: string; tone: Tone }

export type Button = {
  /** Stays the same across redraws. */
  id: string
  label: string
  /** The one character that presses it. */
  key?: string
  action: Action
}

type FieldId = 'other' | 'note' | 'ask' | 'given'

export type Block =
  /** Wraps. `lead` stands before the first line, and later lines are indented to match. */
  | { kind: 'text'; lead?: Span; spans: Span[] }
  /** One line that wraps: buttons, then a remark. */
  | { kind: 'buttons'; lead?: Span; buttons: Button[]; spans?: Span[] }
  /** A one-line field. `key` moves into it, and Enter sends `{ type: id, text }`. */
  | { kind: 'input'; id: FieldId; key: string; label: string; placeholder: string; value: string }
  /** Blocks that are scrolled into sight together. */
  | { kind: 'box'; id: string; border?: Tone; blocks: Block[] }
  /** Cells side by side, two columns apart. The first ones have `widths`, and the others share the rest equally. */
  | { kind: 'row'; cells: Block[][]; widths?: number[] }
  | { kind: 'gap' }

export type View = {
  /** The tree that the actions are meant for. */
  tree?: string
  /** Changes when another screen is shown, which should start at its top. */
  place: string
  /** The box of the latest pick, which should be scrolled into sight when this changes. */
  reveal?: string
  /** Always in sight, where the front end can keep it so. */
  toolbar: Button[]
  blocks: Block[]
  /** What has been spent on this question. */
  footer: Span[]
}

export const gap: Block = { kind: 'gap' }

export function span(text: string, tone: Tone = 'plain'): Span {
  return { text: printable(text), tone }
}

export function text(content: string, tone?: Tone): Block {
  return { kind: 'text', spans: [span(content, tone)] }
}

/** A model's words, with what it put in backticks as code. */
export function prose(content: string, tone?: Tone): Span[] {
  const parts = content.split(/(?<!`)`([^`\n]+)`(?!`)/)
  return parts.flatMap((part, at) => (part === '' ? [] : span(part, at % 2 === 1 ? 'code' : tone)))
}

export function line(...spans: Span[]): Block {
  return { kind: 'text', spans }
}

/** A line after a sign or an indent. */
export function withLead(lead: Span, ...spans: Span[]): Block {
  return { kind: 'text', lead, spans }
}

export function bullet(...spans: Span[]): Block {
  return withLead(span('• ', 'dim'), ...spans)
}

export function bullets(items: string[]): Block[] {
  return items.map(item => bullet(...prose(item)))
}

export function warning(content: string): Block {
  return withLead(span('! ', 'warn'), span(content, 'warn'))
}

export function row(cells: Block[][], widths?: number[]): Block {
  return { kind: 'row', widths, cells }
}

export function field(id: FieldId, key: string, label: string, placeholder: string, value = ''): Block {
  return { kind: 'input', id, key, label, placeholder, value: printable(value) }
}

export function button(id: string, label: string, action: Action, key?: string): Button {
  return { id, label: printable(oneLine(label)), key, action }
}

export function buttons(list: Button[], ...spans: Span[]): Block {
  return { kind: 'buttons', buttons: list, spans }
}

/** Ink measures all of a text for every frame, in time that grows faster than its length. */
const maxCharacters = 10_000

/** As much of a span as a screen draws. */
export function withinLimit({ text, tone }: Span): Span[] {
  if (text.length <= maxCharacters) return [{ text, tone }]
  const kept = text.slice(0, maxCharacters).replace(/\p{Cs}$/u, '')
  const rest = (text.length - kept.length).toLocaleString('en')
  return [
    { text: kept, tone },
    { text: ` … and ${rest} more characters, too many to show here`, tone: 'warn' },
  ]
}

/** The blocks that hold no others, in reading order. */
export function leavesOf(blocks: Block[]): Block[] {
  return blocks.flatMap(block => {
    if (block.kind === 'box') return leavesOf(block.blocks)
    return block.kind === 'row' ? leavesOf(block.cells.flat()) : block
  })
}

export function buttonsOf({ toolbar, blocks }: View): Button[] {
  return [...toolbar, ...leavesOf(blocks).flatMap(block => (block.kind === 'buttons' ? block.buttons : []))]
}

export function oneLine(content: string, most = Number.POSITIVE_INFINITY): string {
  const characters = [...content.replace(/\s+/g, ' ').trim()]
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : characters.join('')
}

/** The items of `list` that are there, for lists written with `condition && item`. */
export function present<T>(...list: (T | false | null | undefined | '')[]): T[] {
  return list.filter((item): item is T => Boolean(item))
}
