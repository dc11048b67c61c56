import { UserError } from '../errors.ts'
import type { Answer } from './events.ts'
import { isRoot, type Key, parentOf } from './keys.ts'
import { optionAt, optionKeys, rootKeys, type Tree } from './tree.ts'

/** What the user has chosen so far. None of it is stored or sent until they confirm. */
export type Draft = { picks: Key[]; note: string; withFindings: boolean }

const digestItems = 5
const maxTypedCharacters = 4000

/** Text that the user has typed into any front end, trimmed. Throws a UserError if it is too long. */
export function typedInput(text: string): string {
  if (text.length <= maxTypedCharacters) return text.trim()
  throw new UserError(`That is over ${maxTypedCharacters} characters. Type a long answer in Claude Code itself.`)
}

export function picksIn(tree: Tree, draft: Draft, choice: Key): Key[] {
  return optionKeys(tree, choice).filter(key => draft.picks.includes(key))
}

export function unanswered(tree: Tree, draft: Draft): Key[] {
  return rootKeys(tree).filter(root => picksIn(tree, draft, root).length === 0)
}

/** The answer as it will be sent, or undefined while a question has no pick. Stale reports are left out. */
export function composeAnswer(tree: Tree, draft: Draft, stale: Key[]): Omit<Answer, 'id'> | undefined {
  if (unanswered(tree, draft).length > 0) return undefined
  const pickedBelow = (key: Key): Key[] => picksIn(tree, draft, key).flatMap(pick => [pick, ...pickedBelow(pick)])
  const parts = rootKeys(tree).map((root, index) => {
    const options = picksIn(tree, draft, root).flatMap(key => optionAt(tree, key) ?? [])
    const path = pickedBelow(root)
    const notes = [
      index === 0 ? draft.note.trim() : '',
      path.flatMap(key => (isRoot(parentOf(key)) ? [] : deeperChoice(tree, key))).join('\n'),
      ...(draft.withFindings ? path.filter(key => !stale.includes(key)).map(key => digest(tree, key)) : []),
    ]
    return {
      question: tree.choices[root]?.question ?? '',
      answer: options.map(({ label }) => label).join(', '),
      preview: options.length === 1 ? options[0]?.preview : undefined,
      notes: paragraphs(notes),
    }
  })
  const picks = rootKeys(tree).flatMap(pickedBelow)
  if (tree.asking.questions) {
    const text = paragraphs(parts.flatMap(({ question, answer, notes }) => [`${question}\n→ ${answer}`, notes]))
    return { text, picks, byQuestion: parts }
  }
  return { text: asMessage(paragraphs(parts.flatMap(({ answer, notes }) => [answer, notes]))), picks }
}

const paragraphs = (texts: string[]): string => texts.filter(Boolean).join('\n\n')

/** At the start of Claude Code's prompt, these characters make a command of the rest. */
const asMessage = (text: string): string => (/^[/!#&]/.test(text) ? `My answer: ${text}` : text)

function deeperChoice(tree: Tree, key: Key): string {
  return `Then, on "${tree.choices[parentOf(key)]?.question}": ${optionAt(tree, key)?.label}`
}

function digest(tree: Tree, key: Key): string {
  const report = tree.findings[key]?.report
  if (!report) return ''
  const list = (name: string, items: string[]): string[] => {
    const more = items.length > digestItems ? `; and ${items.length - digestItems} more` : ''
    return items.length > 0 ? [`- ${name}: ${items.slice(0, digestItems).join('; ')}${more}`] : []
  }
  const checked = report.evidence.filter(({ verified }) => verified)
  return [
    `A read-only rehearsal of "${optionAt(tree, key)?.label}" found (nothing was changed): ${report.outcome}`,
    ...list(
      'To change',
      report.changes.map(({ path, what }) => `${path} (${what})`),
    ),
    ...list(
      'Checked',
      checked.map(({ path, line, claim }) => `${path}:${line} ${claim}`),
    ),
    ...list('Risks', report.risks),
    ...list('Unknown', report.unknowns),
  ].join('\n')
}
