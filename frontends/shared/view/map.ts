import { branchKeys, type Key, optionAt, rootKeys } from '../../../core/session.ts'
import { isPicked } from '../navigation.ts'
import { type Block, button, led, oneLine, present, prose, span, text } from './blocks.ts'
import { starMark, stateMark } from './marks.ts'
import { clamp } from './measure.ts'
import type { ViewState } from './state.ts'
import { optionName, withoutTicks } from './words.ts'

/** The whole tree, a row for each option. Every row opens. */
export function mapBlocks(state: ViewState): Block[] {
  const { tree, columns } = state
  const roots = rootKeys(tree).flatMap((key): Block[] => {
    const question = oneLine(withoutTicks(tree.choices[key]?.question ?? 'The question'), Math.max(10, columns - 6))
    return [
      { kind: 'buttons', buttons: [button(`open:${key}`, question, { type: 'open', key })] },
      ...rows(state, key, ''),
    ]
  })
  return [text('Map', 'strong'), ...roots]
}

function rows(state: ViewState, choice: Key, trunk: string): Block[] {
  const { tree, navigation, columns } = state
  const keys = branchKeys(tree, choice).filter(key => optionAt(tree, key))
  return keys.flatMap((key, index) => {
    const isLast = index === keys.length - 1
    const below = `${trunk}${isLast ? '   ' : '│  '}`
    const next = tree.choices[key]
    const star = starMark(state, key)
    const marks = present(
      stateMark(state, key),
      star && span(` ${star.text.charAt(0)}`, star.tone),
      isPicked(tree, navigation.draft, key) && span(' ● picked', 'accent'),
    )
    const name = optionName(tree, key, Math.max(10, columns - trunk.length - 36))
    return present<Block>(
      {
        kind: 'buttons',
        lead: span(`${trunk}${isLast ? '└─' : '├─'} `, 'dim'),
        buttons: [button(`open:${key}`, name, { type: 'open', key })],
        spans: marks,
      },
      next &&
        led(span(below, 'dim'), ...clamp(prose(next.question, 'dim'), Math.max(10, columns - below.length - 1), 1)),
      ...rows(state, key, below),
    )
  })
}
