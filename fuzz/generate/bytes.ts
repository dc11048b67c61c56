import fc from 'fast-check'
import { mutateText } from './mutate.ts'
import { joined, weighted } from './pick.ts'

/** Sound documents with cuts in them, runs of the format's own pieces, deep nesting, and plain noise. */
export function damaged(documents: fc.Arbitrary<string>, piece: fc.Arbitrary<string>): fc.Arbitrary<Buffer> {
  const repeated = fc.tuple(piece, fc.constantFrom(100, 20_000)).map(([text, times]) => text.repeat(times))
  const text = weighted(
    [20, documents],
    [60, mutateText(documents, piece)],
    [20, joined(piece, 0, 12)],
    [1, mutateText(documents, repeated)],
  ).map(each => Buffer.from(each))
  const noise = fc.uint8Array().map(bytes => Buffer.from(bytes))
  const spoiled = fc
    .tuple(text, fc.nat(4000), noise)
    .map(([bytes, at, end]) => Buffer.concat([bytes.subarray(0, at % (bytes.length + 1)), end]))
  return weighted([8, text], [1, spoiled], [1, noise])
}

/** The same document with one of its values, at any depth, replaced by one of any other shape. */
export function reshaped(document: fc.Arbitrary<unknown>, other: fc.Arbitrary<unknown>): fc.Arbitrary<unknown> {
  const replace = (value: unknown, [step, ...rest]: number[], added: unknown): unknown => {
    if (step === undefined || typeof value !== 'object' || value === null) return added
    const entries = Object.entries(value)
    const changed = entries.map(([key, each], at) => [
      key,
      at === step % entries.length ? replace(each, rest, added) : each,
    ])
    return Array.isArray(value) ? changed.map(([, each]) => each) : Object.fromEntries(changed)
  }
  return fc.tuple(document, fc.array(fc.nat(50), { minLength: 1, maxLength: 6 }), other).map(parts => replace(...parts))
}
