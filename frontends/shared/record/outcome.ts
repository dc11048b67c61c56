import { composeAnswer, findOption, type Key, rootKeys, staleReports, type Tree } from '../../../core/session.ts'

export type Outcome = {
  /** `confirmed` is an answer that the user was left to send, by the clipboard or the prompt. */
  state: 'answered' | 'confirmed' | 'closed' | 'unanswered'
  answer: string | null
  chosen: Key[]
}

/** What became of a question. What the user really said outranks what they had confirmed before. */
export function outcomeOf(tree: Tree): Outcome {
  const { answer, closed } = tree
  const reply = closed?.reply
  if (answer && (answer.state === 'delivered' || answer.text.trim() === reply?.trim())) {
    return { state: 'answered', answer: answer.text, chosen: answer.picks }
  }
  if (reply) return { state: 'answered', answer: reply, chosen: namedIn(tree, reply) }
  if (answer?.state === 'copied' || answer?.state === 'filled') {
    return { state: 'confirmed', answer: answer.text, chosen: answer.picks }
  }
  return { state: closed ? 'closed' : 'unanswered', answer: null, chosen: [] }
}

/** A time in the log that no date can hold counts as 1970. */
const isoTime = (at: number): string => new Date(at).toJSON() ?? new Date(0).toJSON()
export const askedAt = ({ openedAt }: Tree): string => isoTime(openedAt)
export const decidedAt = ({ openedAt, closed }: Tree): string => isoTime(closed?.at ?? openedAt)

/**
 * Carrying a decision out changes the files that its reports cite. So after the answer, a report counts as stale only if
 * it already was when the conclusion was drawn.
 */
export function staleForRecord(tree: Tree): Record<Key, string[]> {
  const stale = staleReports(tree)
  if (outcomeOf(tree).state === 'unanswered') return stale
  const known = Object.values(tree.conclusions).flatMap(({ basis }) => basis.stale)
  return Object.fromEntries(Object.entries(stale).filter(([key]) => known.includes(key)))
}

/** The answer without the findings that went with it. Undefined unless those are exactly the tree's own. */
export function withoutFindings(tree: Tree): string | undefined {
  const { answer, chosen } = outcomeOf(tree)
  const [whole, brief] = [true, false].map(
    withFindings => composeAnswer(tree, { picks: chosen, note: tree.answer?.note ?? '', withFindings }, [])?.text,
  )
  return whole === answer && brief !== answer ? brief : undefined
}

/** Only a reply that is an option's label counts as choosing it: "not SQLite" names one too. */
function namedIn(tree: Tree, reply: string): Key[] {
  const roots = rootKeys(tree)
  return roots.flatMap(root => {
    // The transcript's answers to several questions take a line each, after their question.
    const start = `${tree.choices[root]?.question} `
    const line = reply.split('\n').find(each => each.startsWith(start))
    const said = roots.length === 1 ? reply : line?.slice(start.length)
    if (said === undefined) return []
    const whole = findOption(tree, root, said)
    if (whole || !tree.choices[root]?.multiSelect) return whole ?? []
    return said.split(', ').flatMap(label => findOption(tree, root, label) ?? [])
  })
}
