import { branchKeys, type Key, rootKeys } from '../../../core/session.ts'
import { isPicked } from '../navigation.ts'
import { type Block, oneLine, present, prose, span, text, withLead } from './blocks.ts'
import { openButton, starMark, stateMark } from './marks.ts'
import { clamp } from './measure.ts'
import type { ViewState } from './state.ts'
import { optionName, withoutTicks } from './words.ts'

/** The whole tree, a row for each option. Every row opens. */
export function mapBlocks(state: ViewState): Block[] {
  const { tree, columns } = state
  const roots = rootKeys(tree).flatMap((key): Block[] => {
    const question = oneLine(withoutTicks(tree.choices[key]?.question ?? 'The question'), Math.max(10, columns - 6))
    return [{ kind: 'buttons', buttons: [openButton(key, question)] }, ...rows(state, key, '')]
  })
  return [text('Map', 'strong'), ...roots]
}

/** `trunk` is the drawing of the branches above, which each row starts with. */
function rows(state: ViewState, choice: Key, trunk: string): Block[] {
  const { tree, navigation, columns } = state
  const keys = branchKeys(tree, choice)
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
    const twig = span(`${trunk}${isLast ? '└─' : '├─'} `, 'dim')
    const question = next && clamp(prose(next.question, 'dim'), Math.max(10, columns - below.length - 1), 1)
    return present<Block>(
      { kind: 'buttons', lead: twig, buttons: [openButton(key, name)], spans: marks },
      question && withLead(span(below, 'dim'), ...question),
      ...rows(state, key, below),
    )
  })
}
