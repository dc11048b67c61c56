import {
  currentRun,
  depthOf,
  explainedAt,
  exploredIn,
  isActive,
  isBeingSent,
  isConcluded,
  isRoot,
  isSet,
  type Key,
  letterOf,
  madeWithout,
  optionAt,
  optionKeys,
  parentOf,
  picksIn,
  rootKey,
  rootKeys,
  type Tree,
} from '../../../core/session.ts'
import { choiceInView, isPicked, optionInView, pickedSet, type Screen, standingPicks } from '../navigation.ts'
import { type Button, button, present } from './blocks.ts'
import { hasDiff } from './changes.ts'
import { showsDetails } from './choice.ts'
import { draftAnswer } from './review.ts'
import type { ViewState } from './state.ts'
import { labelAt, optionName } from './words.ts'

type Offer = Button | false | undefined

const nameColumns = 20

/** Only what can be done now is offered. A key means the same on every screen. */
export function toolbar(state: ViewState): Button[] {
  const { tree, navigation } = state
  const { screen, at } = navigation
  const isNode = screen === 'node'
  const isReview = screen === 'review'
  return present(
    ...answerButtons(state),
    ...(isReview ? [] : [...askingButtons(state), ...lookingButtons(state)]),
    tree.runs.some(isActive) && button('stop', 'Stop all', { type: 'stop' }, 's'),
    (!isReview || tree.answer) && isWorthSaving(tree) && button('save', 'Save record', { type: 'save' }, '.'),
    isNode && tree.findings[at] && button('continue', 'Continue', { type: 'continue' }, 'k'),
    (!isNode || !isRoot(at)) && button('back', 'Back', { type: 'back' }, 'u'),
    isNode && depthOf(at) > 1 && button('top', 'Top', { type: 'top' }, 't'),
    mayReopen(state) && button('reopen', 'Reopen after a rewind', { type: 'reopen' }, '<'),
    state.hasOthers && !isReview && button('earlier', 'Other questions', { type: 'earlier' }, 'w'),
  )
}

/** Only the plugin is told of a rewind. Elsewhere the user has to say so. */
function mayReopen({ tree: { asking, choices, closed, answer }, canFill }: ViewState): boolean {
  if (canFill || answer?.state === 'delivered') return false
  return choices[rootKey(0)] ? closed !== undefined : asking.earlier !== undefined
}

/** What can cost tokens. */
function askingButtons(state: ViewState): Offer[] {
  const { tree, navigation, stale } = state
  const { screen, at, draft } = navigation
  const choice = choiceInView(tree, navigation)
  const option = optionInView(tree, navigation)
  const isNode = screen === 'node'
  const isOpen = !tree.closed
  const hasOptions = isNode ? tree.choices[at] !== undefined : screen === 'compare' || screen === 'conclusion'
  const isIdle = (kind: 'explain' | 'explore' | 'analyse' | 'conclude', key: Key): boolean =>
    !isActive(currentRun(tree, kind, key))
  if (!tree.choices[choice]) {
    return [
      isOpen && isIdle('explain', explainedAt(tree, choice)) && button('explain', 'Explain', { type: 'explain' }, 'x'),
    ]
  }
  const set = hasOptions ? pickedSet(tree, draft, choice) : undefined
  const explore = isNode && option && exploreLabel(state, option)
  const mayAnalyse = option && !isSet(option) && !optionAt(tree, option)?.reversible && !tree.findings[option]
  const hasUntried = optionKeys(tree, choice).some(key => !tree.findings[key] && isIdle('explore', key))
  const mayConclude =
    exploredIn(tree, choice).length > 0 && isIdle('conclude', choice) && !isConcluded(tree, choice, Object.keys(stale))
  const isConcludedBefore = tree.conclusions[choice] !== undefined
  return [
    !!explore && button('explore', explore, { type: 'explore' }, 'x'),
    !!set && setButton(state, set),
    isOpen &&
      isNode &&
      !!mayAnalyse &&
      isIdle('analyse', option) &&
      button('analyse', `Analyse ${letterOf(option)}`, { type: 'analyse' }, 'i'),
    isOpen && hasOptions && hasUntried && button('all', 'Explore all, then conclude', { type: 'explore-all' }, 'z'),
    isConcludedBefore && screen !== 'conclusion'
      ? button('conclusion', 'Conclusion', { type: 'show', screen: 'conclusion' }, 'r')
      : isOpen &&
        mayConclude &&
        button('conclude', isConcludedBefore ? 'Conclude again' : 'Conclude', { type: 'conclude' }, 'r'),
  ]
}

/** Earlier there is little to record, and little room for another button. `/explain save` works at any time. */
function isWorthSaving({ choices, conclusions, answer, closed }: Tree): boolean {
  return Object.keys(answer || closed ? choices : conclusions).length > 0
}

function setButton({ tree }: ViewState, key: Key): Offer {
  const isTried = tree.findings[key] || isActive(currentRun(tree, 'explore', key))
  if (isTried) return button('set', `Report ${letterOf(key)}`, { type: 'open', key }, '&')
  return !tree.closed && button('set', `Explore ${letterOf(key)}`, { type: 'explore', key }, '&')
}

/** What exploring `key` will do now. */
function exploreLabel({ tree, navigation, stale }: ViewState, key: Key): string | undefined {
  const isBeingRead = key === navigation.at
  if (isActive(currentRun(tree, 'explore', key))) return isBeingRead ? undefined : `Watch ${letterOf(key)}`
  if (tree.findings[key] && !isBeingRead) return `Report ${letterOf(key)}`
  if (tree.closed) return undefined
  if (!tree.findings[key]) return `Explore ${letterOf(key)}`
  return stale[key] || madeWithout(tree, key).length > 0 ? `Explore ${letterOf(key)} again` : undefined
}

/** What neither costs anything nor changes the answer. */
function lookingButtons(state: ViewState): Offer[] {
  const { tree, navigation } = state
  const { screen, at } = navigation
  const isNode = screen === 'node'
  const show = (to: Screen, label: string, key: string): Offer =>
    screen !== to && button(to, label, { type: 'show', screen: to }, key)
  const areShown = !showsDetails(state, at)
  const choice = choiceInView(tree, navigation)
  return [
    isNode && tree.choices[at] && button('details', areShown ? 'Details' : 'Less', { type: 'details', areShown }, '+'),
    isNode && tree.findings[at]?.report.changes.some(hasDiff) && show('changes', 'Diff', '='),
    nextReport(state),
    exploredIn(tree, choice).length > 0 && show('compare', 'Compare', 'v'),
    tree.choices[choice] && show('map', 'Map', 'm'),
    isNode && currentRun(tree, 'explore', at) && show('calls', 'Guard', 'l'),
  ]
}

/** The way to read the reports by key without picking their options. */
function nextReport({ tree, navigation }: ViewState): Offer {
  const { screen, at } = navigation
  const isReading = !isRoot(at) && ['node', 'changes', 'calls'].includes(screen)
  const reports = exploredIn(tree, isReading ? parentOf(at) : choiceInView(tree, navigation))
  const key = isReading ? reports[(reports.indexOf(at) + 1) % reports.length] : reports[0]
  if (!key || (isReading && key === at)) return undefined
  return button('next', isReading ? `Report ${letterOf(key)}` : 'Reports', { type: 'open', key }, ']')
}

/** A bare label that the button shows whole can be confirmed where it stands. Anything more is shown in full first. */
function answerButtons(state: ViewState): Button[] {
  const { tree, navigation, canFill } = state
  const { screen, at, draft } = navigation
  if (tree.closed || isBeingSent(tree)) return []
  if (screen === 'node' && !isRoot(at) && !isPicked(tree, draft, at)) {
    return [button('confirm', `Answer with ${letterOf(at)}…`, { type: 'choose', key: at }, 'y')]
  }
  const answer = draftAnswer(state)
  const review = (id: string, label: string, key: string): Button =>
    button(id, label, { type: 'show', screen: 'review' }, key)
  const hasPicks = standingPicks(tree, draft).length > 0
  if (!answer) return present(hasPicks && screen !== 'review' && review('confirm', 'Confirm…', 'y'))
  const [only = '', ...more] = rootKeys(tree).flatMap(root => picksIn(tree, draft, root))
  const said = answer.byQuestion?.[0]
  const isWhole = more.length === 0 && labelAt(tree, only, nameColumns) === labelAt(tree, only)
  const isBare = isWhole && (said ? said.notes === '' : answer.text === optionAt(tree, only)?.label)
  const confirm = (label: string): Button => button('confirm', label, { type: 'confirm', text: answer.text }, 'y')
  // While AskUserQuestion waits there is no prompt to fill.
  const edit = !(canFill && said) && button('edit', canFill ? 'Edit' : 'Copy', { type: 'edit' }, 'p')
  if (screen === 'review') return present(confirm('Confirm'), edit)
  if (!isBare) return [review('confirm', more.length > 0 ? 'Confirm…' : `Confirm ${letterOf(only)}…`, 'y')]
  return present(confirm(`Confirm ${optionName(tree, only)}`), edit, review('note', 'Note', 'n'))
}
