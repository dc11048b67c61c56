import { expect, test } from 'vitest'
import { mayNeedDecision } from '../../../core/index.ts'

// A quadratic pattern would take hours over these, far past the limit on a hang.
test.each(['`', '```a\n', '“', 'http://', ' ', '\n', '*', 'paste '])('finishes on a million of %j', piece => {
  expect(mayNeedDecision(`${piece.repeat(1_000_000)}\nWhich?`)).toBe(true)
})
