import { letterOf } from '../../../core/session.ts'
import { oneLine, present } from '../view/blocks.ts'
import { mermaidText } from './escape.ts'
import type { RecordedDecision, RecordedOption } from './record.ts'

const labelCharacters = 80

/** The tree as a Mermaid flowchart. A thick arrow leads to each chosen option. */
export function mermaidTree(decisions: RecordedDecision[]): string {
  const lines = decisions.flatMap((decision, index) => decisionLines(decision, `q${index + 1}`))
  return ['flowchart TD', ...lines.map(line => `  ${line}`)].join('\n')
}

function decisionLines({ question, options, sets }: RecordedDecision, node: string): string[] {
  return [
    `${node}{{"${label(question) || '?'}"}}`,
    ...[...options, ...sets].flatMap(option => optionLines(option, node)),
  ]
}

function optionLines(option: RecordedOption, from: string): string[] {
  const { key, chosen, state, failure, report, next } = option
  const name = key.replaceAll('.', '_').replaceAll('+', '')
  const word = state === 'failed' ? failure?.ending.replaceAll('-', ' ') : (report?.fit?.level ?? state)
  const marks = present(chosen && 'chosen', state !== 'unexplored' && word)
  const text = present(`${label(letterOf(key))} · ${label(option.label)}`, label(marks.join(', '))).join('<br>')
  return [
    `${from} ${chosen ? '==>' : '-->'} n${name}["${text}"]`,
    ...(next ? [`n${name} --> q${name}`, ...decisionLines(next, `q${name}`)] : []),
  ]
}

const label = (text: string): string => mermaidText(oneLine(text, labelCharacters))
