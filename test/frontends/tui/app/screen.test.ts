import fc from 'fast-check'
import stringWidth from 'string-width'
import { expect, test } from 'vitest'
import { type Block, button, buttons, led, span, text, type View } from '../../../../frontends/shared/view/blocks.ts'
import { parseInput } from '../../../../frontends/tui/app/input.ts'
import { layOut } from '../../../../frontends/tui/app/layout.ts'
import type { Line } from '../../../../frontends/tui/app/line.ts'
import { appButtons } from '../../../../frontends/tui/app/pages.ts'
import { Screen } from '../../../../frontends/tui/app/screen.ts'

const plain = (lines: Line[]) => lines.map(line => line.map(piece => piece.text).join(''))
const box = (id: string, ...blocks: Block[]): Block => ({ kind: 'box', id, tone: 'dim', isPicked: false, blocks })
const pick = (key: string, label: string) => buttons([button(`pick:${key}`, label, { type: 'pick', key }, key)])
const other: Block = { kind: 'input', id: 'other', key: 'o', label: 'Other', placeholder: '', value: '' }
const view = (...blocks: Block[]): View => ({ tree: 'first', place: 'here', toolbar: [], blocks, footer: [] })
const tall = view(
  ...['a', 'b', 'c'].map(key => box(key, pick(key, `Option ${key}`), text(`1\n2\nend of ${key}`))),
  other,
)

function open(first: View, size = { columns: 60, rows: 10 }) {
  const sent: unknown[] = []
  const screen = new Screen((action, tree) => sent.push({ ...action, tree }))
  let page = first
  const show = (next = page) => {
    page = next
    return plain(screen.compose({ title: '題名', banner: 'A banner', buttons: appButtons }, page, size).lines).join(
      '\n',
    )
  }
  const type = (bytes: string) => {
    for (const input of parseInput(bytes).inputs) {
      show()
      screen.handle(input)
    }
    return show()
  }
  return { sent, show, type }
}

const prose = fc.string({
  unit: fc.constantFrom(...'ab  \n日本。한→', '👩‍👩‍👧', 'e\u0301'),
  maxLength: 120,
  size: 'max',
})

test('a frame fills the terminal exactly, at any size and with any text', () => {
  fc.assert(
    fc.property(prose, fc.integer({ min: 1, max: 220 }), fc.integer({ min: 1, max: 60 }), (words, columns, rows) => {
      const cell = [box('a', pick('a', words), led(span('→ '), span(words)))]
      const lines = open(view({ kind: 'row', cells: [cell, cell] }, other), { columns, rows })
        .show()
        .split('\n')
      expect(lines.map(line => stringWidth(line))).toEqual(Array(rows).fill(columns))
    }),
  )
})

test('wrapping loses only spaces', () => {
  fc.assert(
    fc.property(prose, fc.integer({ min: 2, max: 80 }), (words, width) => {
      const lines = plain(layOut([text(words)], width, {}))
      expect(lines.join('').replaceAll(' ', '')).toBe(words.replace(/\s/g, ''))
      expect(lines.filter(line => stringWidth(line) > width)).toEqual([])
    }),
  )
})

test('boxes side by side are equally tall, and no line starts with a closing mark', () => {
  const cells = [[box('a', text('データは消。残る'))], [box('b', text('one two'))]]
  expect(plain(layOut([{ kind: 'row', cells }], 29, {}))).toEqual([
    '╭────────────╮ ╭────────────╮',
    '│ データは   │ │ one two    │',
    '│ 消。残る   │ │            │',
    '╰────────────╯ ╰────────────╯',
  ])
})

test('a pick, a new message and a new place each come into sight', () => {
  const { type, show } = open(tall)
  expect(show()).not.toContain('Option b')
  expect(type('c')).toMatch(/Option c.*end of c/s)
  expect(show({ ...tall, reveal: 'b' })).toMatch(/Option b.*end of b/s)
  expect(show({ ...tall, reveal: 'b', blocks: [text('Copied'), ...tall.blocks] })).toContain('Copied')
  type('\x1b[F')
  expect(show({ ...tall, reveal: 'b' })).toContain('o: Other')
  expect(show({ ...tall, place: 'elsewhere' })).toContain('Option a')
})

test('a click finds its button to the right of wide text', () => {
  const { sent, type } = open(view({ kind: 'row', cells: [[text('日本語の文')], [pick('b', 'Go')]] }))
  type('\x1b[<0;30;3M\x1b[<0;36;3M')
  expect(sent).toEqual([])
  type('\x1b[<0;31;3M')
  expect(sent).toEqual([{ type: 'pick', key: 'b', tree: 'first' }])
})

test('neither a paste nor the rest of a sentence is taken for hotkeys', () => {
  const { sent, type, show } = open(tall)
  type('\x1b[200~abq\r\x1b[201~')
  type('oab')
  show({ ...tall, tree: 'second' })
  expect(type('cq\r')).toMatch(/moved on.*abcq/s)
  expect(sent).toEqual([])
})
