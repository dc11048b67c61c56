import type { Span } from '../../shared/view/blocks.ts'
import widthOf from './width.ts'

/** A span that knows the control and the box that it is part of, so that both can be found on screen. */
export type Piece = Span & { control?: string; box?: string; isFocused?: boolean; hasCursor?: boolean }
export type Line = Piece[]

const segmenter = new Intl.Segmenter()
const cjk = '\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef'
const closing = '、。，．：；！？）」』'
/** What stays on one line. Chinese and Japanese break after any character, but not before closing punctuation. */
const words = new RegExp(String.raw`\n| +|[${cjk}]\p{M}*[${closing}]*|[^\n ${cjk}]+`, 'gu')

export const graphemes = (text: string): string[] => Array.from(segmenter.segment(text), ({ segment }) => segment)
export const lineWidth = (line: Line): number => line.reduce((sum, { text }) => sum + widthOf(text), 0)
export const blank = (width: number): Piece => ({ text: ' '.repeat(Math.max(0, width)), tone: 'plain' })

/** As many of the characters as fit. */
export function take(characters: string[], width: number): string[] {
  let used = 0
  const end = characters.findIndex(character => {
    used += widthOf(character)
    return used > width
  })
  return end < 0 ? characters : characters.slice(0, end)
}

/** Exactly `width` cells: padded, or cut with an ellipsis. */
export function fit(line: Line, width: number): Line {
  const spare = width - lineWidth(line)
  if (spare >= 0) return spare === 0 ? line : [...line, blank(spare)]
  if (width < 1) return []
  const kept: Line = []
  for (const piece of line) {
    const text = take(graphemes(piece.text), width - 1 - lineWidth(kept)).join('')
    kept.push({ ...piece, text })
    if (text !== piece.text) break
  }
  return fit([...kept, { text: '…', tone: 'dim' }], width)
}

export function wrap(pieces: Piece[], width: number): Line[] {
  let line: Line = []
  const lines = [line]
  let used = 0
  let source: Piece | undefined
  const startLine = (): void => {
    line = []
    lines.push(line)
    used = 0
  }
  for (const piece of pieces) {
    for (const word of piece.text.match(words) ?? []) {
      for (const text of widthOf(word) > width && word[0] !== ' ' ? graphemes(word) : [word]) {
        const size = widthOf(text)
        // Spaces at a break are dropped, and make a new line only if a word follows.
        if (text[0] === ' ' && used + size > width) used = width
        else if (text === '\n') startLine()
        else {
          if (used > 0 && used + size > width) startLine()
          const last = line.at(-1)
          if (last && source === piece) last.text += text
          else line.push({ ...piece, text })
          source = piece
          used += size
        }
      }
    }
  }
  return lines
}
