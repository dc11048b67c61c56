import fc from 'fast-check'

/** One of the blank-separated pieces. */
export function pieceOf(pieces: string): fc.Arbitrary<string> {
  return fc.constantFrom(...pieces.trim().split(/\s+/))
}

export function weighted<T>(...choices: [number, fc.Arbitrary<T>][]): fc.Arbitrary<T> {
  return fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })))
}

export function joined(piece: fc.Arbitrary<string>, minLength: number, maxLength: number, glue = '') {
  return fc.array(piece, { minLength, maxLength, size: 'max' }).map(pieces => pieces.join(glue))
}

export function inOrder(...parts: (fc.Arbitrary<string> | string)[]): fc.Arbitrary<string> {
  return fc
    .tuple(...parts.map(part => (typeof part === 'string' ? fc.constant(part) : part)))
    .map(pieces => pieces.join(''))
}
