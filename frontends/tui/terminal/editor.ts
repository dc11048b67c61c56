import { createInterface, type Interface, type Key } from 'node:readline'
import { PassThrough } from 'node:stream'
import { printable } from '../../../guard/guard.ts'
import type { Input } from './input.ts'

// A field is edited by Node's readline, which draws nothing here. Ink's text inputs lack Home, End, Delete and the
// Ctrl keys, and cut an emoji in two.

/** Readline's other keys would end the line, the editor or the process. */
const editingKey = /^(?:home|end|ctrl-(?:[aewuk]|left|right)|alt-[bf])$/
const sameAs: Record<string, Key> = { 'alt-left': { meta: true, name: 'b' }, 'alt-right': { meta: true, name: 'f' } }

export function openEditor(value: string): Interface {
  const editor = createInterface({ input: new PassThrough(), terminal: true })
  insert(editor, value)
  return editor
}

export function edit(editor: Interface, input: Input): void {
  if ('text' in input && input.text) insert(editor, input.text)
  else if (input.type === 'key') {
    for (let left = presses(editor, input.name); left > 0; left--) editor.write(null, sameAs[input.name] ?? input.key)
  }
}

function insert(editor: Interface, text: string): void {
  editor.write(printable(text.replace(/\r\n?|\n/g, ' ')))
}

/** Readline steps by code point, and an emoji or an accented letter can be several. */
function presses({ line, cursor }: Interface, name: string): number {
  const codePointsAt = (at: number): number =>
    [...(new Intl.Segmenter().segment(line).containing(at)?.segment ?? '')].length
  if (name === 'left' || name === 'backspace') return codePointsAt(cursor - 1)
  if (name === 'right' || name === 'delete') return codePointsAt(cursor)
  return editingKey.test(name) || name in sameAs ? 1 : 0
}
