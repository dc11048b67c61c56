import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { edit, fieldLine } from '../../../../frontends/tui/app/field.ts'
import { type Input, inputReader, parseInput } from '../../../../frontends/tui/app/input.ts'

test('input reads the same wherever the bytes are split', () => {
  const bytes =
    'a日\x1b[A\x1bOB\x1b[<0;12;3M\x1b[<0;12;3m\x1b[<65;1;1M\x1b[200~y\r\x1b[A\x1b[201~\x1b[99z\x1bq\x7f\x03\x1b[Z'
  const key = (name: string) => ({ type: 'key', name })
  fc.assert(
    fc.property(fc.array(fc.nat(bytes.length)), cuts => {
      const inputs: Input[] = []
      const read = inputReader(input => inputs.push(input))
      const ends = [...cuts.sort((a, b) => a - b), bytes.length]
      for (const [at, end] of ends.entries()) read(bytes.slice(ends[at - 1] ?? 0, end))
      expect(inputs).toEqual([
        { type: 'text', text: 'a' },
        { type: 'text', text: '日' },
        key('Up'),
        key('Down'),
        { type: 'click', column: 11, row: 2 },
        { type: 'wheel', by: 1 },
        { type: 'paste', text: 'y\r\x1b[A' },
        key('Backspace'),
        key('Ctrl-C'),
        key('Shift-Tab'),
      ])
    }),
  )
})

test('Escape counts after a pause, and a paste that never ends does not hold the keyboard', () => {
  vi.useFakeTimers()
  const inputs: Input[] = []
  const read = inputReader(input => inputs.push(input))
  for (const bytes of ['\x1b', '\x1b[200~lost', 'q']) {
    read(bytes)
    vi.runAllTimers()
  }
  vi.useRealTimers()
  expect(inputs).toEqual([
    { type: 'key', name: 'Esc' },
    { type: 'text', text: 'q' },
  ])
})

test.each([
  ['ac\x1b[Db', 'ab|c'],
  ['日本語\x1b[D\x7f', '日|語'],
  ['a👩‍👩‍👧\x7f', 'a|'],
  ['e\u0301x\x1b[H\x1b[3~', '|x'],
  ['one two\x17', 'one |'],
  ['one two\x1bb\x0b', 'one |'],
  ['one two\x01\x1bf\x15', '| two'],
  ['ab\x01\x1b[D\x1b[C\x05\x1b[C', 'ab|'],
  ['\x1b[200~a\r\nb\tc\x1b[2J\u202e\x1b[201~', 'a b c\ufffd[2J\ufffd|'],
])('typing %j gives %j', (bytes, expected) => {
  const { before, after } = parseInput(bytes).inputs.reduce(edit, { before: '', after: '' })
  expect(`${before}|${after}`).toBe(expected)
})

test('a long field shows the text around its cursor', () => {
  const shown = (before: string, after: string) => fieldLine({ before, after }, 9).map(({ text }) => text)
  expect(shown('一二三四五六', '')).toEqual(['三四五六', ''])
  expect(shown('abcdefghij', 'klmnop')).toEqual(['efghij', 'klm'])
})
