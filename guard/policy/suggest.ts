import { show } from '../verdict.ts'

/** Edits from one word to the other, where swapping two neighbours counts as one. */
function distance(from: string, to: string): number {
  const rows = [Array.from({ length: to.length + 1 }, (_, column) => column)]
  const at = (row: number, column: number): number => rows[row]?.[column] ?? Number.POSITIVE_INFINITY
  for (let row = 1; row <= from.length; row++) {
    const cells = [row]
    rows.push(cells)
    for (let column = 1; column <= to.length; column++) {
      const replace = at(row - 1, column - 1) + Number(from[row - 1] !== to[column - 1])
      const swapped = from[row - 1] === to[column - 2] && from[row - 2] === to[column - 1]
      const swap = swapped ? at(row - 2, column - 2) + 1 : replace
      cells.push(Math.min(replace, swap, at(row - 1, column) + 1, at(row, column - 1) + 1))
    }
  }
  return at(from.length, to.length)
}

/** The end of a message about an unknown word: the nearest known one, or nothing when none is near. */
export function didYouMean(word: string, known: Iterable<string>): string {
  let best = { name: '', edits: Math.min(Math.max(1, Math.floor(word.length / 2.5)), 3) + 1 }
  for (const name of word.length > 60 ? [] : known) {
    if (Math.abs(name.length - word.length) >= best.edits) continue
    const edits = distance(word.toLowerCase(), name.toLowerCase())
    if (edits < best.edits) best = { name, edits }
  }
  return best.name && `; did you mean ${show(best.name)}?`
}
