import { appendFileSync, readSync, truncateSync, writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { linesBackwards } from '../../../core/transcript/lines.ts'
import { isOurFork } from '../../../core/transcript/mark.ts'
import { readQuestion } from '../../../core/transcript/question.ts'
import { fileOf, jsonLines, say, user } from './records.ts'

vi.mock('node:fs', async original => {
  const fs = await original<typeof import('node:fs')>()
  return { ...fs, readSync: vi.fn(fs.readSync) }
})

const textsOf = (path: string): string[] => [...linesBackwards(path)].map(({ bytes }) => bytes.toString())

/** The padding is a hole in the file, so it takes no room on disk. */
function padded(megabytes: number, tail: string): string {
  const path = fileOf('first\n')
  truncateSync(path, megabytes * 1024 * 1024)
  appendFileSync(path, tail)
  return path
}

test('lines come back whole wherever the chunks fall', () => {
  const path = fileOf('')
  const length = fc.oneof(fc.nat(3), fc.integer({ min: 65_530, max: 65_540 }), fc.nat(140_000))
  fc.assert(
    fc.property(fc.array(length, { maxLength: 6 }), lengths => {
      const lines = lengths.map((each, index) => (each === 0 ? '' : `é${String(index).repeat(each)}`))
      writeFileSync(path, lines.join('\n'))
      expect(textsOf(path)).toEqual(lines.filter(Boolean).reverse())
    }),
  )
})

test('a line too long to hold is skipped', () => {
  expect(textsOf(padded(70, '\nlast'))).toEqual(['last', 'first'])
})

test('a question at the end of 200 MB takes as much reading as at the end of 20 MB', () => {
  const [small, large] = [20, 200].map(megabytes => {
    const path = padded(megabytes, `\n${jsonLines([user('u', 'Go'), say('a', 'A or B?')])}`)
    vi.mocked(readSync).mockClear()
    expect([readQuestion(path)?.id, isOurFork(path)]).toEqual(['a', false])
    return vi.mocked(readSync).mock.results.reduce((sum, { value }) => sum + value, 0)
  })
  expect(small).toBeGreaterThan(0)
  expect(large).toBe(small)
})
