import { type CheckedReport, type Key, optionKeys } from '../../../core/session.ts'
import { type Block, button, buttons, gap, inGroups, oneLine, present, text } from './blocks.ts'
import { stateMark } from './progress.ts'
import { bullets } from './report.ts'
import type { ViewState } from './state.ts'
import { optionName, reversibility } from './words.ts'

const cellColumns = 24

const listed = (items: string[]): Block[] => (items.length > 0 ? bullets(items) : [text('none', 'dim')])

const aspects: Record<string, (report: CheckedReport) => Block[]> = {
  Outcome: ({ outcome }) => [text(outcome)],
  'Files touched': ({ changes }) => listed([...new Set(changes.map(({ path }) => path))]),
  Risks: ({ risks }) => listed(risks),
  Reversibility: ({ reversible }) => [{ kind: 'text', spans: [reversibility(reversible)] }],
  Unknowns: ({ unknowns }) => listed(unknowns),
}

/** The explored options of one decision, side by side. */
export function compareBlocks(state: ViewState, choice: Key): Block[] {
  const { tree, columns } = state
  const keys = optionKeys(tree, choice)
  const explored = keys.flatMap(key => (tree.findings[key] ? { key, report: tree.findings[key].report } : []))
  const others = keys.filter(key => !tree.findings[key]).map(key => optionName(tree, key, 30))
  const across = Math.max(1, Math.min(explored.length, Math.floor(columns / cellColumns)))
  const tables = inGroups(explored, across).flatMap((group): Block[] => {
    const titles = group.map(({ key }): Block[] => [
      buttons([button(`open:${key}`, optionName(tree, key, Math.floor(columns / across) - 8), { type: 'open', key })]),
      { kind: 'text', spans: [stateMark(state, key)] },
    ])
    const rows = Object.entries(aspects).flatMap(([name, cell]): Block[] => [
      text(name, 'strong'),
      { kind: 'row', cells: group.map(({ report }) => cell(report)) },
    ])
    return [gap, { kind: 'row', cells: titles }, ...rows]
  })
  return present(
    text(`Compare: ${oneLine(tree.choices[choice]?.question ?? '')}`, 'strong'),
    others.length > 0 && text(`Not explored: ${others.join(', ')}`, 'dim'),
    ...tables,
  )
}
