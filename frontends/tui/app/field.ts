import { printable } from '../../../guard/printable.ts'
import type { Input } from './input.ts'
import { graphemes, type Line, take } from './line.ts'
import widthOf from './width.ts'

/** A line of text, split at the cursor. */
export type Field = { before: string; after: string }

export function edit(field: Field, input: Input): Field {
  const { before, after } = field
  if (input.type === 'text' || input.type === 'paste') {
    return { before: before + printable(input.text.replace(/\r\n?|\n/g, ' ')), after }
  }
  if (input.type !== 'key') return field
  const whole = before + after
  const cursor = before.length
  const left = cursor - (graphemes(before.slice(-100)).at(-1)?.length ?? 0)
  const right = cursor + (graphemes(after.slice(0, 100))[0]?.length ?? 0)
  const wordLeft = before.trimEnd().lastIndexOf(' ') + 1
  const wordRight = cursor + (/^ *[^ ]*/.exec(after)?.[0].length ?? 0)
  const without = (from: number, to: number): Field => ({ before: whole.slice(0, from), after: whole.slice(to) })
  const moveTo = (at: number): Field => without(at, at)
  const edits: Record<string, Field> = {
    Left: moveTo(left),
    Right: moveTo(right),
    WordLeft: moveTo(wordLeft),
    WordRight: moveTo(wordRight),
    Home: moveTo(0),
    'Ctrl-A': moveTo(0),
    End: moveTo(whole.length),
    'Ctrl-E': moveTo(whole.length),
    Backspace: without(left, cursor),
    Delete: without(cursor, right),
    'Ctrl-W': without(wordLeft, cursor),
    'Ctrl-U': without(0, cursor),
    'Ctrl-K': without(cursor, whole.length),
  }
  return edits[input.name] ?? field
}

/** The part of the field around its cursor that fits. */
export function fieldLine({ before, after }: Field, width: number): Line {
  // No more than this can be in sight, however long a paste was.
  const reach = 16 * width
  const ahead = Math.max(1, Math.min(widthOf(after.slice(0, reach)), Math.floor(width / 3)))
  const left = take(graphemes(before.slice(-reach)).reverse(), width - ahead)
    .reverse()
    .join('')
  const right = take(graphemes(after.slice(0, reach)), width - widthOf(left)).join('')
  return [
    { text: left, tone: 'plain' },
    { text: right, tone: 'plain', hasCursor: true },
  ]
}
