import { currentRun, isActive, isSet, type Key, letterOf, optionAt } from '../../../core/session.ts'
import { type Block, type Button, button, buttons, led, line, present, prose, type Span, span } from './blocks.ts'
import { fitLine, pickButton, sizeMark, starMark } from './marks.ts'
import { buttonWidth, clamp, widthOf } from './measure.ts'
import { type Progress, progressOf } from './progress.ts'
import type { ViewState } from './state.ts'
import { labelAt, reversibility } from './words.ts'

/** `lines` is the most that any one sentence may take. */
export type Density = { lines: number; hasDetails?: boolean }

/** The mark of a pick and the letter, before a label. */
const indent = '     '
const widestButton = buttonWidth(button('', 'Explore A+B', { type: 'back' }))
/** A longer label is shortened before a button is dropped for it. */
const fairLabel = 28

/** A box for each option: a line of a table, one on where it stands, and its details if they are wanted. */
export function optionBoxes(state: ViewState, keys: Key[], density: Density): Block[] {
  const { tree, columns, rows } = state
  const marks = keys.map(key => [undoMark(state, key), starMark(state, key)])
  const widest = (texts: string[]): number => Math.max(0, ...texts.map(widthOf))
  const markWidths = [0, 1].map(at => widest(marks.map(each => each[at]?.text ?? '')))
  const longest = widest(keys.map(key => labelAt(tree, key))) + (keys.some(isSet) ? 1 : 0)
  const room = markWidths.reduce((left, width) => left - (width && width + 2), columns - indent.length)
  const hasButtons = room - widestButton - 2 >= Math.min(longest, fairLabel)
  const label = rows === undefined ? longest : Math.min(longest, hasButtons ? room - widestButton - 2 : room)
  // Too narrow for a table, the marks go below the label.
  const isTable = label >= Math.min(longest, 10)

  return keys.map((key, at): Block => {
    const status = statusOf(state, key)
    const labelRoom = isTable ? label - Number(isSet(key)) : columns - indent.length
    const title = pickButton(state, key, labelRoom)
    const cells = (marks[at] ?? []).flatMap((mark, column) => (markWidths[column] ? [present(mark && line(mark))] : []))
    const offer = present(hasButtons && status.button && buttons([status.button]))
    const widths = [indent.length + label, ...markWidths.filter(Boolean)]
    const isCut = labelAt(tree, key, labelRoom) !== labelAt(tree, key)
    const sentence = (spans: Span[]): Block =>
      led(span(indent), ...clamp(spans, columns - indent.length, density.lines))
    const blocks = present<Block>(
      ...(isTable
        ? [{ kind: 'row', widths, cells: [[title], ...cells, ...(hasButtons ? [offer] : [])] } satisfies Block]
        : [title, ...present(...(marks[at] ?? [])).map(mark => sentence([mark]))]),
      density.hasDetails && isCut && sentence([span(labelAt(tree, key), 'strong')]),
      status.spans.length > 0 && sentence(status.spans),
      ...(density.hasDetails ? detailBlocks(state, key, status.isMeaning) : []),
    )
    return { kind: 'box', id: key, blocks }
  })
}

/** A fork has looked at the code, so its word on this counts over the explanation's. */
function undoMark({ tree }: ViewState, key: Key): Span | undefined {
  const reversible = tree.findings[key]?.report.reversible ?? optionAt(tree, key)?.reversible
  return reversible && reversibility(reversible)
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
  const report = isActive(currentRun(tree, 'explore', key)) ? undefined : tree.findings[key]?.report
  return present(
    meaning && !isMeaningShown && led(span(indent), ...prose(meaning)),
    leadsTo && led(span(`${indent}→ `, 'dim'), ...prose(leadsTo)),
    ...pros.map(pro => led(span(`${indent}+ `, 'good'), ...prose(pro))),
    ...cons.map(con => led(span(`${indent}- `, 'bad'), ...prose(con))),
    report && led(span(`${indent}± `, 'dim'), ...sizeMark(report.changes)),
    ...(preview?.replaceAll('\t', '  ').split('\n') ?? []).map(each => led(span(`${indent}│ `, 'dim'), span(each))),
  )
}
