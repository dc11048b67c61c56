import type { Block, Span } from '../../shared/view/blocks.ts'
import { type Field, fieldLine } from './field.ts'
import { blank, fit, type Line, lineWidth, type Piece, wrap } from './line.ts'
import type { InputBlock, PageBlock, PageButton } from './page.ts'
import widthOf from './width.ts'

/** The control that has the focus, and its text while it is being typed in. */
export type Focus = { id?: string; field?: Field }

const borders = { round: '╭╮╰╯─│', bold: '┏┓┗┛━┃' }

/** Blocks as lines of at most `width` cells. A box stretches to `height`, to match its neighbours. */
export function layOut(blocks: PageBlock[], width: number, focus: Focus, height = 0): Line[] {
  return blocks.flatMap((block): Line[] => {
    switch (block.kind) {
      case 'gap':
        return [[]]
      case 'text':
        return after(block.lead, width, room => wrap(block.spans, room))
      case 'buttons': {
        const items = [...block.buttons.map(button => buttonLine(button, focus)), block.spans ?? []]
        return after(block.lead, width, room => flow(items, room))
      }
      case 'input':
        return [inputLine(block, width, focus)]
      case 'box':
        return boxLines(block, width, focus, blocks.length === 1 ? height : 0)
      default:
        return rowLines(block.cells, width, focus)
    }
  })
}

export function buttonLine({ id, key, label }: Omit<PageButton, 'action'>, focus: Focus): Line {
  const piece = (text: string, tone: Span['tone']): Piece => ({ text, tone, control: id, isFocused: focus.id === id })
  if (!key) return [piece('[', 'accent'), piece(label, 'plain'), piece(']', 'accent')]
  return [piece(`${key}: `, 'accent'), piece(label, id.startsWith('pick:') ? 'strong' : 'plain')]
}

function after(lead: Span | undefined, width: number, body: (room: number) => Line[]): Line[] {
  if (!lead) return body(width)
  const indent = widthOf(lead.text)
  return body(Math.max(2, width - indent)).map((line, index) => [index === 0 ? lead : blank(indent), ...line])
}

/** Side by side, and an item is split only if it is longer than a line. */
function flow(items: Line[], width: number): Line[] {
  const lines: Line[] = []
  for (const item of items.filter(each => each.length > 0)) {
    const last = lines.at(-1)
    if (last && lineWidth(last) + 2 + lineWidth(item) <= width) last.push(blank(2), ...item)
    else lines.push(...wrap(item, width))
  }
  return lines
}

function inputLine(input: InputBlock, width: number, focus: Focus): Line {
  const field = focus.id === input.id ? focus.field : undefined
  const label = [...buttonLine(input, field ? {} : focus), blank(2)]
  const room = Math.max(2, width - lineWidth(label))
  const resting: Piece = input.value ? { text: input.value, tone: 'plain' } : { text: input.placeholder, tone: 'dim' }
  const content = fit(field ? fieldLine(field, room) : [resting], room)
  return [...label, ...content].map(piece => ({ ...piece, control: input.id }))
}

function boxLines(box: Extract<Block, { kind: 'box' }>, width: number, focus: Focus, height: number): Line[] {
  const [topLeft, topRight, bottomLeft, bottomRight, across = '', side] = borders[box.isPicked ? 'bold' : 'round']
  const room = Math.max(2, width - 4)
  const edge = (text: string): Piece => ({ text, tone: box.tone, box: box.id })
  const body = layOut(box.blocks, room, focus)
  while (body.length < height - 2) body.push([])
  return [
    [edge(`${topLeft}${across.repeat(room + 2)}${topRight}`)],
    ...body.map(line => [edge(`${side} `), ...fit(line, room), edge(` ${side}`)]),
    [edge(`${bottomLeft}${across.repeat(room + 2)}${bottomRight}`)],
  ]
}

function rowLines(cells: Block[][], width: number, focus: Focus): Line[] {
  const gutter = cells[0]?.[0]?.kind === 'box' ? 1 : 2
  const step = Math.floor((width + gutter) / cells.length)
  const widthAt = (index: number): number => (index === cells.length - 1 ? width - index * step : step - gutter)
  const height = Math.max(0, ...cells.map((cell, index) => layOut(cell, widthAt(index), focus).length))
  const columns = cells.map((cell, index) => layOut(cell, widthAt(index), focus, height))
  return Array.from({ length: height }, (_, row) =>
    columns.flatMap((lines, index) => [
      ...(index > 0 ? [blank(gutter)] : []),
      ...fit(lines[row] ?? [], widthAt(index)),
    ]),
  )
}
