import { branchKeys, currentRun, isSet, isUnderWay, type Key, letterOf, optionAt } from '../../../core/session.ts'
import {
  type Block,
  type Button,
  button,
  buttons,
  line,
  present,
  prose,
  row,
  type Span,
  span,
  withLead,
} from './blocks.ts'
import { fitLine, pickButton, sizeMark, starMark } from './marks.ts'
import { buttonWidth, clamp, widthOf } from './measure.ts'
import { type Progress, progressOf } from './progress.ts'
import { isPrintout, type ViewState } from './state.ts'
import { labelAt, reversibility } from './words.ts'

/** `lines` is the most that any one sentence may take. */
export type Density = { lines: number; hasDetails?: boolean }

/** As wide as the mark of a pick and the letter, which stand before a label. */
const indent = '     '
const widestButton = buttonWidth(button('', 'Explore A+B', { type: 'back' }))
/** A longer label is shortened before a button is dropped for it. */
const fairLabel = 28
/** Before a label gets narrower than this, the marks go below it. */
const narrowestLabel = 10

/** The columns of the options' first lines. A mark that no option has is 0 wide. */
type Table = { label: number; marks: number[]; hasButtons: boolean }

/** A box for each option: its line of a table, one on where it stands, and its details if they are wanted. */
export function optionBoxes(state: ViewState, choice: Key, density: Density): Block[] {
  const keys = branchKeys(state.tree, choice)
  const table = tableFor(state, keys)
  return keys.map(key => ({ kind: 'box', id: key, blocks: optionBlocks(state, key, table, density) }))
}

/** Undefined if the screen is too narrow for one. */
function tableFor(state: ViewState, keys: Key[]): Table | undefined {
  const widest = (textOf: (key: Key) => string | undefined): number =>
    Math.max(0, ...keys.map(key => widthOf(textOf(key) ?? '')))
  const marks = [undoMark, starMark].map(mark => widest(key => mark(state, key)?.text))
  // A set has no letter to press, and such a button is drawn one column wider.
  const longest = widest(key => labelAt(state.tree, key)) + (keys.some(isSet) ? 1 : 0)
  const room = marks.reduce((left, width) => left - (width && width + 2), state.columns - indent.length)
  const besideButton = room - widestButton - 2
  const hasButtons = besideButton >= Math.min(longest, fairLabel)
  const label = isPrintout(state) ? longest : Math.min(longest, hasButtons ? besideButton : room)
  return label >= Math.min(longest, narrowestLabel) ? { label, marks, hasButtons } : undefined
}

function optionBlocks(state: ViewState, key: Key, table: Table | undefined, { lines, hasDetails }: Density): Block[] {
  const { tree, columns } = state
  const sentence = (...spans: Span[]): Block => withLead(span(indent), ...clamp(spans, columns - indent.length, lines))
  const status = statusOf(state, key)
  const marks = [undoMark(state, key), starMark(state, key)]
  const labelRoom = table ? table.label - Number(isSet(key)) : columns - indent.length
  const title = pickButton(state, key, labelRoom)
  const isCut = labelAt(tree, key, labelRoom) !== labelAt(tree, key)
  const heading = table
    ? [tableRow(table, title, marks, status.button)]
    : [title, ...present(...marks).map(mark => sentence(mark))]
  return present(
    ...heading,
    hasDetails && isCut && sentence(span(labelAt(tree, key), 'strong')),
    status.spans.length > 0 && sentence(...status.spans),
    ...(hasDetails ? detailBlocks(state, key, status.isMeaning) : []),
  )
}

function tableRow(table: Table, title: Block, marks: (Span | undefined)[], offer: Button | undefined): Block {
  const markCells = marks.filter((_, at) => table.marks[at]).map(mark => present(mark && line(mark)))
  const offerCell = table.hasButtons && present(offer && buttons([offer]))
  return row(present([title], ...markCells, offerCell), [indent.length + table.label, ...table.marks.filter(Boolean)])
}

/** A fork has looked at the code, so its word on this counts over the explanation's. */
function undoMark({ tree }: ViewState, key: Key): Span | undefined {
  const reversible = tree.findings[key]?.report.reversible ?? optionAt(tree, key)?.reversible
  return reversible && reversibility[reversible]
}

/** The one line that says most about an option now, and the one thing to do next with it. */
function statusOf(state: ViewState, key: Key): Progress & { isMeaning?: boolean } {
  const { tree } = state
  const exploring = progressOf(state, currentRun(tree, 'explore', key), { type: 'explore', key, again: true })
  if (exploring) return exploring
  if (tree.findings[key]) return { spans: fitLine(state, key), button: reportButton(key) }
  const analysing = progressOf(state, currentRun(tree, 'analyse', key), { type: 'analyse', key })
  if (analysing) return analysing
  const { meaning, own } = optionAt(tree, key) ?? {}
  return {
    spans: meaning ? prose(meaning) : present(own && span('Your own answer', 'dim')),
    button: tree.closed ? undefined : button(`explore:${key}`, `Explore ${letterOf(key)}`, { type: 'explore', key }),
    isMeaning: true,
  }
}

export function reportButton(key: Key): Button {
  return button(`report:${key}`, `Report ${letterOf(key)}`, { type: 'open', key })
}

function detailBlocks({ tree }: ViewState, key: Key, isMeaningShown = false): Block[] {
  const { meaning, leadsTo, pros = [], cons = [], preview } = optionAt(tree, key) ?? {}
  const report = isUnderWay(tree, 'explore', key) ? undefined : tree.findings[key]?.report
  return present(
    meaning && !isMeaningShown && withLead(span(indent), ...prose(meaning)),
    leadsTo && withLead(span(`${indent}→ `, 'dim'), ...prose(leadsTo)),
    ...pros.map(pro => withLead(span(`${indent}+ `, 'good'), ...prose(pro))),
    ...cons.map(con => withLead(span(`${indent}- `, 'bad'), ...prose(con))),
    report && withLead(span(`${indent}± `, 'dim'), ...sizeMark(report.changes)),
    ...(preview?.replaceAll('\t', '  ').split('\n') ?? []).map(each =>
      withLead(span(`${indent}│ `, 'dim'), span(each)),
    ),
  )
}
