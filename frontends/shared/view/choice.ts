import { currentRun, explainedAt, isRoot, type Key } from '../../../core/session.ts'
import { type Block, button, field, gap, line, present, prose, row, span, text, withLead } from './blocks.ts'
import { conclusionBlocks, recommendationBlocks } from './conclusion.ts'
import { clamp, heightOf } from './measure.ts'
import { type Density, optionBoxes } from './option.ts'
import { progress } from './progress.ts'
import { isPrintout, type ViewState } from './state.ts'
import { questionAt } from './words.ts'

/** `gaps` says where the blank lines are: between the parts of the screen, or between the options too. */
type Layout = Density & { hasContext: boolean; gaps: 'none' | 'parts' | 'options' }

const detailed: Layout = { lines: Infinity, hasContext: true, gaps: 'options', hasDetails: true }
/** From the roomiest down. */
const brief: Layout[] = [
  { lines: Infinity, hasContext: true, gaps: 'options' },
  { lines: 2, hasContext: true, gaps: 'options' },
  { lines: 2, hasContext: true, gaps: 'parts' },
  { lines: 1, hasContext: true, gaps: 'parts' },
  { lines: 1, hasContext: true, gaps: 'none' },
]
const tightest: Layout = { lines: 1, hasContext: false, gaps: 'none' }

/** The room needed is guessed from the number of options, not measured, so that details stay put as reports arrive. */
export function showsDetails({ tree, navigation, rows = Infinity }: ViewState, key: Key): boolean {
  return navigation.hasDetails ?? rows >= 14 + 8 * (tree.choices[key]?.options.length ?? 0)
}

/** A decision: the question, its options, and where the evidence points. It takes the roomiest layout that fits. */
export function choiceBlocks(state: ViewState, key: Key, rows = Infinity): Block[] {
  if (!state.tree.choices[key]) return explaining(state, key)
  if (showsDetails(state, key)) return laidOut(state, key, detailed)
  for (const layout of brief) {
    const blocks = laidOut(state, key, layout)
    if (heightOf(blocks, state.columns) <= rows) return blocks
  }
  return laidOut(state, key, tightest)
}

function explaining(state: ViewState, key: Key): Block[] {
  const run = currentRun(state.tree, 'explain', isRoot(key) ? explainedAt(state.tree, key) : key)
  return progress(state, run, { type: 'explain' })
}

function laidOut(state: ViewState, key: Key, layout: Layout): Block[] {
  const { tree, columns } = state
  const { context, multiSelect } = tree.choices[key] ?? {}
  const { lines, hasContext, gaps } = layout
  const title = present(...prose(questionAt(tree, key), 'strong'), multiSelect && span('  Pick any number.', 'dim'))
  const showsConclusion = isPrintout(state) && tree.conclusions[key]
  const advice = showsConclusion ? conclusionBlocks(state, key) : recommendationBlocks(state, key, lines)
  return present(
    line(...clamp(title, columns, Math.max(2, lines))),
    hasContext && context && line(...clamp(prose(context, 'dim'), columns, lines)),
    ...explaining(state, key),
    gaps !== 'none' && gap,
    ...optionBoxes(state, key, layout).flatMap(box => present(box, gaps === 'options' && gap)),
    !tree.closed && inLineWithLetters(field('other', 'o', 'Other', 'your own answer')),
    !tree.closed && inLineWithLetters(field('given', '!', 'What matters', 'a need that forks should weigh')),
    ...givenBlocks(state, lines),
    gaps !== 'none' && advice.length > 0 && gap,
    ...advice,
  )
}

/** Indents by two columns, the width of the ○ before an option's letter. */
const inLineWithLetters = (block: Block): Block => row([[], [block]], [0])

/** What the user has said matters, each with a button that takes it back if there is room. */
function givenBlocks(state: ViewState, lines: number): Block[] {
  const { tree, columns } = state
  const { givens } = tree
  if (givens.length === 0) return []
  if (tree.closed || isPrintout(state)) return [text(`What matters: ${givens.join('; ')}`)]
  const lead = span('     • ', 'dim')
  if (lines === 1 && givens.length > 1) return [withLead(lead, ...clamp([span(givens.join('; '))], columns - 7, 1))]
  return givens.map((given, at) => ({
    kind: 'buttons',
    lead,
    buttons: [button(`retract:${at}`, 'Drop', { type: 'retract', text: given })],
    spans: clamp([span(given)], columns - 17, lines),
  }))
}
