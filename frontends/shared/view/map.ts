import { type Key, optionAt, optionKeys, rootKeys, sameLabel } from '../../../core/session.ts'
import { type Block, button, led, oneLine, present, span, text } from './blocks.ts'
import { stateMark } from './progress.ts'
import type { ViewState } from './state.ts'
import { optionName } from './words.ts'

/** The whole tree, a row for each option. Every row opens. */
export function mapBlocks(state: ViewState): Block[] {
  const { tree, columns } = state
  const roots = rootKeys(tree).flatMap((key): Block[] => {
    const question = oneLine(tree.choices[key]?.question ?? 'The question', Math.max(10, columns - 6))
    return [
      { kind: 'buttons', buttons: [button(`open:${key}`, question, { type: 'open', key })] },
      ...rows(state, key, ''),
    ]
  })
  return [text('Map', 'strong'), ...roots]
}

function rows(state: ViewState, choice: Key, trunk: string): Block[] {
  const { tree, navigation, columns } = state
  const recommended = tree.choices[choice]?.recommendation?.label
  return optionKeys(tree, choice).flatMap((key, index, keys) => {
    const isLast = index === keys.length - 1
    const below = `${trunk}${isLast ? '   ' : '│  '}`
    const next = tree.choices[key]
    const marks = present(
      stateMark(state, key),
      recommended && sameLabel(recommended, optionAt(tree, key)?.label ?? '') && span(' ★', 'good'),
      navigation.draft.picks.includes(key) && span(' ● picked', 'accent'),
    )
    const name = optionName(tree, key, Math.max(10, columns - trunk.length - 36))
    return present<Block>(
      {
        kind: 'buttons',
        lead: span(`${trunk}${isLast ? '└─' : '├─'} `, 'dim'),
        buttons: [button(`open:${key}`, name, { type: 'open', key })],
        spans: marks,
      },
      next && led(span(below, 'dim'), span(oneLine(next.question, Math.max(10, columns - below.length - 1)), 'dim')),
      ...rows(state, key, below),
    )
  })
}
