import {
  currentRun,
  depthOf,
  isActive,
  isBeingSent,
  isRoot,
  letterOf,
  optionAt,
  optionKeys,
} from '../../../core/session.ts'
import { choiceInView, optionInView, type Screen } from '../navigation.ts'
import { type Button, button, present } from './blocks.ts'
import { draftAnswer } from './review.ts'
import type { ViewState } from './state.ts'
import { optionName } from './words.ts'

/** Only what can be done now is offered. A key means the same on every screen. */
export function toolbar(state: ViewState): Button[] {
  const { tree, navigation } = state
  const { screen, at } = navigation
  const options = optionKeys(tree, choiceInView(tree, navigation))
  const option = optionInView(tree, navigation)
  const isNode = screen === 'node'
  const show = (to: Screen, label: string, key: string): Button | false =>
    screen !== to && screen !== 'review' && button(to, label, { type: 'show', screen: to }, key)
  const isUntried = (key: string): boolean => !tree.findings[key] && !isActive(currentRun(tree, 'explore', key))
  const mayExplain = !tree.closed && !tree.choices[at] && isRoot(at) && !isActive(currentRun(tree, 'explain', at))
  const mayAnalyse = !tree.closed && option && !optionAt(tree, option)?.reversible
  return present(
    mayExplain && button('explain', 'Explain', { type: 'explain' }, 'x'),
    ...answerButtons(state),
    isNode && options.length > 0 && exploreButton(state),
    isNode && mayAnalyse && button('analyse', `Analyse ${letterOf(option)}`, { type: 'analyse' }, 'i'),
    (screen === 'compare' || (isNode && tree.choices[at])) &&
      !tree.closed &&
      options.some(isUntried) &&
      button('all', 'Explore all', { type: 'explore-all' }, 'z'),
    tree.runs.some(isActive) && button('stop', 'Stop all', { type: 'stop' }, 's'),
    options.some(key => tree.findings[key]) && show('compare', 'Compare', 'v'),
    options.length > 0 && show('map', 'Map', 'm'),
    isNode && currentRun(tree, 'explore', at) && show('calls', 'Guard', 'l'),
    isNode && tree.findings[at] && button('continue', 'Continue', { type: 'continue' }, 'k'),
    (!isNode || !isRoot(at)) && button('back', 'Back', { type: 'back' }, 'u'),
    isNode && depthOf(at) > 1 && button('top', 'Top', { type: 'top' }, 't'),
    state.hasOthers && screen !== 'review' && button('earlier', 'Other questions', { type: 'earlier' }, 'w'),
  )
}

function exploreButton(state: ViewState): Button | false {
  const label = exploreLabel(state)
  return label !== undefined && button('explore', label, { type: 'explore' }, 'x')
}

/** What `x` will do with the option in view. */
function exploreLabel({ tree, navigation, stale }: ViewState): string | undefined {
  const key = optionInView(tree, navigation)
  const isOpen = key === navigation.at
  if (key && isActive(currentRun(tree, 'explore', key))) return isOpen ? undefined : `Watch ${letterOf(key)}`
  if (key && tree.findings[key] && !isOpen) return `Report ${letterOf(key)}`
  if (tree.closed) return undefined
  if (key && (!tree.findings[key] || stale[key])) return `Explore ${letterOf(key)}`
  return tree.choices[navigation.at] && 'Explore'
}

/** A bare label can be confirmed where it stands. Anything more is shown in full first. */
function answerButtons(state: ViewState): Button[] {
  const { tree, navigation, canFill } = state
  const { screen, at, draft } = navigation
  if (tree.closed || isBeingSent(tree)) return []
  if (screen === 'node' && !isRoot(at) && !draft.picks.includes(at)) {
    return [button('confirm', `Answer with ${letterOf(at)}…`, { type: 'choose', key: at }, 'y')]
  }
  const answer = draftAnswer(state)
  const review = (id: string, label: string, key: string): Button =>
    button(id, label, { type: 'show', screen: 'review' }, key)
  if (!answer) return present(draft.picks.length > 0 && screen !== 'review' && review('confirm', 'Confirm…', 'y'))
  const [only = '', ...more] = answer.picks
  const said = answer.byQuestion?.[0]
  const isBare = more.length === 0 && (said ? said.notes === '' : answer.text === optionAt(tree, only)?.label)
  const confirm = (label: string): Button => button('confirm', label, { type: 'confirm', text: answer.text }, 'y')
  // While AskUserQuestion waits there is no prompt to fill.
  const edit = !(canFill && said) && button('edit', canFill ? 'Edit' : 'Copy', { type: 'edit' }, 'p')
  if (screen === 'review') return present(confirm('Confirm'), edit)
  if (!isBare) return [review('confirm', 'Confirm…', 'y')]
  return present(confirm(`Confirm ${optionName(tree, only, 24)}`), edit, review('note', 'Note', 'n'))
}
