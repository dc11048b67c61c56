import stringWidth from 'string-width'
import { expect, test } from 'vitest'
import widthOf from '../../../../frontends/tui/app/width.ts'

test('the short cut agrees with string-width on every character of the basic plane', () => {
  const characters = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code))
  expect(characters.filter(character => widthOf(`a${character}`) !== stringWidth(`a${character}`))).toEqual([])
})

test.each(['\x1b[1m│ 日本語\x1b[22m', '↔\ufe0f', '1\ufe0f\u20e3', 'か\u3099', 'e\u0301', '👩‍👩‍👧 ok'])(
  'and on %j',
  text => {
    expect(widthOf(text)).toBe(stringWidth(text))
  },
)
