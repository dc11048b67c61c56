import { appendFileSync, readSync, truncateSync, writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { findQuestion } from '../../../core/transcript/find-question.ts'
import { isOurFork } from '../../../core/transcript/fork-mark.ts'
import { linesBackwards } from '../../../core/transcript/lines.ts'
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

const bytesRead = (): number => vi.mocked(readSync).mock.results.reduce((sum, { value }) => sum + value, 0)

test('a line over the limit is refused by name, with no more reading than the limit takes', () => {
  vi.mocked(readSync).mockClear()
  expect(() => textsOf(padded(2000, '\nlast'))).toThrow(/transcript\.jsonl has a line of over 64 MB/)
  expect(bytesRead()).toBeLessThan(65 * 1024 * 1024)
})

test('a long line below the limit is read whole, and twice at most', () => {
  const text = `${'word '.repeat(2_000_000)}A or B?`
  const path = fileOf(jsonLines([user('u', 'Go'), say('a', text)]))
  vi.mocked(readSync).mockClear()
  expect(findQuestion(path)?.text.length).toBe(text.length)
  expect(bytesRead()).toBeLessThan(2.1 * text.length)
})

test('a question at the end of 200 MB takes as much reading as at the end of 20 MB', () => {
  const [small, large] = [20, 200].map(megabytes => {
    const path = padded(megabytes, `\n${jsonLines([user('u', 'Go'), say('a', 'A or B?')])}`)
    vi.mocked(readSync).mockClear()
    expect([findQuestion(path)?.id, isOurFork(path)]).toEqual(['a', false])
    return bytesRead()
  })
  expect(small).toBeGreaterThan(0)
  expect(large).toBe(small)
})
