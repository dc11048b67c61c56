/**
 * The lines of a stream, in batches as they arrive. A line over the limit is dropped as it comes, and is undefined.
 * Each line must be accounted for: readline holds a line of any length, and split2 skips a long one without a word.
 */
export async function* readLines(stream: AsyncIterable<Buffer>, limit: number): AsyncGenerator<(Buffer | undefined)[]> {
  let pieces: Buffer[] = []
  let length = 0
  const keep = (piece: Buffer): void => {
    length += piece.length
    if (length <= limit) pieces.push(piece)
  }
  const finish = (): Buffer | undefined => {
    const line = length <= limit ? Buffer.concat(pieces) : undefined
    pieces = []
    length = 0
    return line
  }
  for await (const chunk of stream) {
    const lines: (Buffer | undefined)[] = []
    let start = 0
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', start)) {
      keep(chunk.subarray(start, end))
      lines.push(finish())
      start = end + 1
    }
    if (start < chunk.length) keep(chunk.subarray(start))
    if (lines.length > 0) yield lines
  }
  if (length > 0) yield [finish()]
}
