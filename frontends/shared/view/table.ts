import { branchKeys, type Key, optionAt } from '../../../core/session.ts'
import { type Block, gap, inGroups, line, present, prose, type Span, span, text } from './blocks.ts'
import { pickButton, starMark, stateMark } from './marks.ts'
import { widthOf } from './measure.ts'
import type { ViewState } from './state.ts'
import { optionName } from './words.ts'

export type Aspect = { name: string; cell: (key: Key, columns: number) => Block[] }

const narrowestCell = 16
/** The names of the rows go above them before a cell gets narrower than this. */
const fairCell = 20
const widestName = 16

/** A column for each of `keys`, and a row for each aspect. The decision's other options are named below. All can be picked. */
export function optionTable(state: ViewState, choice: Key, keys: Key[], aspects: Aspect[]): Block[] {
  const { tree, rows } = state
  if (rows === undefined) return aspects.flatMap(aspect => asList(state, keys, aspect))
  const others = branchKeys(tree, choice).filter(key => optionAt(tree, key) && !keys.includes(key))
  const most = Math.max(1, Math.floor((state.columns + 2) / (narrowestCell + 2)))
  const across = Math.max(1, Math.ceil(keys.length / Math.ceil(keys.length / most)) || 1)
  return present<Block>(
    ...inGroups(keys, across).flatMap(group => [gap, ...table(state, group, across, aspects)]),
    others.length > 0 && gap,
    ...others.map(key => ({
      ...pickButton(state, key, state.columns - 36),
      spans: present(stateMark(state, key), ...starAfter(state, key)),
    })),
  )
}

function starAfter(state: ViewState, key: Key): Span[] {
  const star = starMark(state, key)
  return star ? [span('  '), star] : []
}

/** The aspects are named at the left where there is room, and else above their rows. */
function table(state: ViewState, keys: Key[], across: number, aspects: Aspect[]): Block[] {
  const nameWidth = Math.min(widestName, Math.max(0, ...aspects.map(({ name }) => widthOf(name))))
  const cellIn = (columns: number): number => Math.floor((columns + 2) / across) - 2
  const isNamedAtLeft = cellIn(state.columns - nameWidth - 2) >= fairCell
  const cell = cellIn(isNamedAtLeft ? state.columns - nameWidth - 2 : state.columns)
  const row = (name: Block[], cells: Block[][]): Block[] =>
    isNamedAtLeft ? [{ kind: 'row', widths: [nameWidth], cells: [name, ...cells] }] : [...name, { kind: 'row', cells }]
  const titles = keys.map(key => {
    const star = starMark(state, key)
    return present(pickButton(state, key, cell - 6), star && line(star))
  })
  const rule = text('─'.repeat(state.columns), 'dim')
  return [
    ...row([], titles),
    rule,
    ...aspects.flatMap(({ name, cell: cellOf }) =>
      row(
        present(name && line(...prose(name, 'strong'))),
        keys.map(key => cellOf(key, cell)),
      ),
    ),
  ]
}

/** For text that has no columns. */
function asList({ tree, columns }: ViewState, keys: Key[], { name, cell }: Aspect): Block[] {
  if (name === '') return []
  const rows = keys.map(
    (key): Block => ({ kind: 'row', cells: [[text(`  ${optionName(tree, key)}:`)], cell(key, columns)] }),
  )
  return [gap, line(...prose(name, 'strong')), ...rows]
}
