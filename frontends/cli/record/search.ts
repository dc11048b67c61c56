import type { Tree } from '../../../core/session.ts'
import { oneLine } from '../../shared/view/blocks.ts'

const excerptCharacters = 100
/** These hold dtree's own words and ids, which every tree would match. */
const unsearched = ['run', 'session', 'basis', 'files', 'notes', 'level', 'reversible', 'problem', 'diff']

const folded = (text: string): string => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase()

/**
 * Finds the trees that hold every word somewhere, whatever its case and accents.
 * It gives the text that holds the most of them, or undefined where one is missing.
 */
export function searchFor(query: string): (tree: Tree) => string | undefined {
  const words = folded(query).split(/\s+/).filter(Boolean)
  return ({ choices, findings, conclusions, givens, answer, closed }) => {
    const texts = textsIn([
      choices,
      findings,
      conclusions,
      givens,
      answer?.note,
      closed?.reply !== answer?.text && closed?.reply,
    ])
    const hits = texts.map(text => {
      const plain = folded(text)
      return { text, held: words.filter(word => plain.includes(word)) }
    })
    if (!words.every(word => hits.some(({ held }) => held.includes(word)))) return undefined
    const { text, held } = hits.reduce((best, hit) => (hit.held.length > best.held.length ? hit : best))
    const start = Math.max(0, folded(text).indexOf(held[0] ?? '') - excerptCharacters / 2)
    return oneLine(start > 0 && text.length > excerptCharacters ? `…${text.slice(start)}` : text, excerptCharacters)
  }
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  return Object.entries(value ?? {}).flatMap(([field, inner]) => (unsearched.includes(field) ? [] : textsIn(inner)))
}
