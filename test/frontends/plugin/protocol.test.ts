import { expect, test } from 'vitest'
import { serialize } from '../../../frontends/plugin/protocol.ts'

test('a message holds nothing at which a line reader would split it, and reads back the same', () => {
  const message = { text: 'one\ntwo\rthree\u2028four\u2029five' }
  expect(serialize(message)).toMatch(/^[ -~]*\n$/)
  expect(JSON.parse(serialize(message))).toEqual(message)
})
