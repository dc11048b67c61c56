import { branchKeys, currentRun, explainedAt, isRoot, type Key, optionAt } from '../../../core/session.ts'
import { type Block, button, gap, led, line, oneLine, present, prose, span, text } from './blocks.ts'
import { conclusionBlocks, verdictBlocks } from './conclusion.ts'
import { clamp, heightOf } from './measure.ts'
import { type Density, optionBoxes } from './option.ts'
import { progress } from './progress.ts'
import type { ViewState } from './state.ts'

/** How many of these a layout has: the context; gaps between the parts; gaps between the options. */
type Layout = Density & { extras: 0 | 1 | 2 | 3 }

const detailed: Layout = { lines: Infinity, extras: 3, hasDetails: true }
const tightest: Layout = { lines: 1, extras: 0 }
const brief: Layout[] = [
  { lines: Infinity, extras: 3 },
  { lines: 2, extras: 3 },
  { lines: 2, extras: 2 },
  { lines: 1, extras: 2 },
  { lines: 1, extras: 1 },
]

/** By the number of options and not by their text, so that details do not come and go as reports arrive. */
export function showsDetails({ tree, navigation, rows = Infinity }: ViewState, key: Key): boolean {
  return navigation.hasDetails ?? rows >= 14 + 8 * (tree.choices[key]?.options.length ?? 0)
}

/** A decision: the question, its options, and where the evidence points. It takes the roomiest layout that fits. */
export function choiceBlocks(state: ViewState, key: Key, rows = state.rows ?? Infinity): Block[] {
  const { tree, columns } = state
  const explaining = progress(state, currentRun(tree, 'explain', isRoot(key) ? explainedAt(tree, key) : key), {
    type: 'explain',
  })
  if (!tree.choices[key]) return explaining
  if (showsDetails(state, key)) return laidOut(state, key, explaining, detailed)
  for (const layout of brief) {
    const blocks = laidOut(state, key, explaining, layout)
    if (heightOf(blocks, columns) <= rows) return blocks
  }
  return laidOut(state, key, explaining, tightest)
}

function laidOut(state: ViewState, key: Key, explaining: Block[], layout: Layout): Block[] {
  const { tree, columns, rows } = state
  const { question = '', context, multiSelect } = tree.choices[key] ?? {}
  const { lines, extras } = layout
  const title = present(...prose(oneLine(question), 'strong'), multiSelect && span('  Pick any number.', 'dim'))
  const keys = branchKeys(tree, key).filter(each => optionAt(tree, each))
  const isWhole = rows === undefined && tree.conclusions[key]
  const verdict = isWhole ? conclusionBlocks(state, key) : verdictBlocks(state, key, lines)
  return present(
    line(...clamp(title, columns, Math.max(2, lines))),
    extras > 0 && context && line(...clamp(prose(context, 'dim'), columns, lines)),
    ...explaining,
    extras > 1 && gap,
    ...optionBoxes(state, keys, layout).flatMap(box => present(box, extras > 2 && gap)),
    !tree.closed && field('other', 'o', 'Other', 'your own answer'),
    !tree.closed && field('given', '!', 'What matters', 'a need that forks should weigh'),
    ...givenBlocks(state, lines),
    extras > 1 && verdict.length > 0 && gap,
    ...verdict,
  )
}

/** In line with the options' letters. */
function field(id: 'other' | 'given', key: string, label: string, placeholder: string): Block {
  return { kind: 'row', widths: [0], cells: [[], [{ kind: 'input', id, key, label, placeholder, value: '' }]] }
}

function givenBlocks({ tree: { givens, closed }, columns, rows }: ViewState, lines: number): Block[] {
  if (givens.length === 0) return []
  if (closed || rows === undefined) return [text(`What matters: ${givens.join('; ')}`)]
  const lead = span('     • ', 'dim')
  if (lines === 1 && givens.length > 1) return [led(lead, ...clamp([span(givens.join('; '))], columns - 7, 1))]
  return givens.map((given, at) => ({
    kind: 'buttons',
    lead,
    buttons: [button(`retract:${at}`, 'Drop', { type: 'retract', text: given })],
    spans: clamp([span(given)], columns - 17, lines),
  }))
}
