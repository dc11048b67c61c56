import { oneLine, span } from '../../shared/view/blocks.ts'
import { buttonLine, type Focus, layOut } from './layout.ts'
import { blank, fit, type Line, lineWidth, type Piece, wrap } from './line.ts'
import type { Header, Page } from './page.ts'
import widthOf from './width.ts'

export type Size = { columns: number; rows: number }

/** `top` is the first line of the body in sight. It gives way to keep the box or control named by `show` in sight. */
export type Scroll = { top: number; show?: { box?: string; control?: string } }

/** The whole screen. `height` is that of the part that scrolls. */
export type Frame = { lines: Line[]; top: number; height: number }

/** The scroll bar has a column, and a space before it. */
export const bodyColumns = (columns: number): number => Math.max(10, columns - 2)

export function composeFrame(header: Header, page: Page, focus: Focus, scroll: Scroll, size: Size): Frame {
  const { columns, rows } = size
  const width = bodyColumns(columns)
  const banner = header.banner ? wrap([span(oneLine(header.banner), 'warn')], columns) : []
  const above = [headerLine(header, columns, focus), ...banner]
  const toolbar = layOut([{ kind: 'buttons', buttons: page.toolbar }], columns, focus)
  const body = layOut(page.blocks, width, focus)
  const height = Math.max(1, rows - above.length - 1 - Math.max(1, toolbar.length))
  const top = Math.max(0, Math.min(reveal(body, scroll, height), body.length - height))
  const inSight = Array.from({ length: height }, (_, row) => [
    ...fit(body[top + row] ?? [], width + 1),
    scrollBar(row, top, height, body.length),
  ])
  const all = [...above, ...inSight, rule(page, body.length - top - height, columns), ...toolbar]
  return { lines: Array.from({ length: rows }, (_, row) => fit(all[row] ?? [], columns)), top, height }
}

export function controlAt({ lines }: Frame, column: number, row: number): string | undefined {
  let end = 0
  return lines[row]?.find(({ text }) => {
    end += widthOf(text)
    return column < end
  })?.control
}

/** In a field, where an input method shows what it composes. On a button, for terminals without reverse video. */
export function cursorIn({ lines }: Frame): { column: number; row: number } | undefined {
  for (const [row, line] of lines.entries()) {
    const at = line.findIndex(piece => piece.hasCursor || piece.isFocused)
    if (at >= 0) return { column: lineWidth(line.slice(0, at)), row }
  }
  return undefined
}

/** Scrolls as little as it can. Of a box that is too tall, the control wins, and then the top. */
function reveal(body: Line[], { top, show }: Scroll, height: number): number {
  return (['box', 'control'] as const).reduce((from, part) => {
    const holds = (line: Line): boolean => show?.[part] !== undefined && line.some(piece => piece[part] === show[part])
    const first = body.findIndex(holds)
    return first < 0 ? from : Math.min(first, Math.max(from, body.findLastIndex(holds) + 1 - height))
  }, top)
}

function headerLine({ title, buttons }: Header, columns: number, focus: Focus): Line {
  const right = buttons.flatMap(button => [blank(2), ...buttonLine(button, focus)])
  const left = [span('dtree  ', 'strong'), span(oneLine(title), 'dim')]
  return [...fit(left, Math.max(0, columns - lineWidth(right))), ...right]
}

function scrollBar(row: number, top: number, height: number, total: number): Piece {
  if (total <= height) return blank(1)
  const length = Math.max(1, Math.floor((height * height) / total))
  const start = Math.round((top * (height - length)) / (total - height))
  return row >= start && row < start + length ? span('▐', 'dim') : blank(1)
}

function rule({ footer }: Page, below: number, columns: number): Line {
  const left = footer.length > 0 ? [...footer, blank(1)] : []
  const more = [` ↓ ${below} more`, ' ↓'].find(text => lineWidth(left) + text.length <= columns)
  const right = below > 0 && more ? [span(more, 'accent')] : []
  return [...left, span('─'.repeat(Math.max(0, columns - lineWidth([...left, ...right]))), 'dim'), ...right]
}
