import {
  currentRun,
  depthOf,
  explainedAt,
  exploredIn,
  isActive,
  isBeingSent,
  isConcluded,
  isLaidOut,
  isRoot,
  isSet,
  isUnderWay,
  type Key,
  letterOf,
  optionAt,
  optionKeys,
  parentOf,
  picksIn,
  rootKeys,
  type Tree,
} from '../../../core/session.ts'
import {
  choiceInView,
  exploreStep,
  isPicked,
  optionInView,
  pickedSet,
  type Screen,
  standingPicks,
} from '../navigation.ts'
import { type Button, button, present } from './blocks.ts'
import { hasDiff } from './changes.ts'
import { showsDetails } from './choice.ts'
import { draftAnswer } from './review.ts'
import type { ViewState } from './state.ts'
import { labelAt, optionName } from './words.ts'

/** The longest label that the Confirm button shows whole. */
const nameColumns = 20

/** Only what can be done now is offered. A key means the same on every screen. */
export function toolbar(state: ViewState): Button[] {
  const { tree, navigation } = state
  const { screen, at } = navigation
  const isNode = screen === 'node'
  const isReview = screen === 'review'
  return present(
    ...answerButtons(state),
    ...(isReview ? [] : [...spendingButtons(state), ...lookingButtons(state)]),
    tree.runs.some(isActive) && button('stop', 'Stop all', { type: 'stop' }, 's'),
    (!isReview || tree.answer) && isWorthSaving(tree) && button('save', 'Save record', { type: 'save' }, '.'),
    isNode && tree.findings[at] && button('continue', 'Continue', { type: 'continue' }, 'k'),
    (!isNode || !isRoot(at)) && button('back', 'Back', { type: 'back' }, 'u'),
    isNode && depthOf(at) > 1 && button('top', 'Top', { type: 'top' }, 't'),
    mayReopen(state) && button('reopen', 'Reopen after a rewind', { type: 'reopen' }, '<'),
    state.hasOthers && !isReview && button('earlier', 'Other questions', { type: 'earlier' }, 'w'),
  )
}

/** Before an answer or a conclusion there is little to record. `/explain save` works at any time. */
function isWorthSaving(tree: Tree): boolean {
  return tree.answer || tree.closed ? isLaidOut(tree) : Object.keys(tree.conclusions).length > 0
}

/** Claude Code tells the plugin of a rewind, and only the plugin has `canFill`. In the TUI the user has to say so. */
function mayReopen({ tree, canFill }: ViewState): boolean {
  if (canFill || tree.answer?.state === 'delivered') return false
  return isLaidOut(tree) ? tree.closed !== undefined : tree.asking.earlier !== undefined
}

/** Confirm sends at once only if the answer is just the label on the button. Any other goes to the review screen first. */
function answerButtons(state: ViewState): Button[] {
  const { tree, navigation, canFill } = state
  const { screen, at, draft } = navigation
  if (tree.closed || isBeingSent(tree)) return []
  if (screen === 'node' && !isRoot(at) && !isPicked(tree, draft, at)) {
    return [button('confirm', `Answer with ${letterOf(at)}…`, { type: 'choose', key: at }, 'y')]
  }
  const toReview = { type: 'show', screen: 'review' } as const
  const review = (label: string): Button => button('confirm', label, toReview, 'y')
  const answer = draftAnswer(state)
  if (!answer) return present(screen !== 'review' && standingPicks(tree, draft).length > 0 && review('Confirm…'))

  const confirm = (label: string): Button => button('confirm', label, { type: 'confirm', text: answer.text }, 'y')
  const toolAnswer = answer.byQuestion?.[0]
  // While AskUserQuestion waits there is no prompt to fill.
  const edit = !(canFill && toolAnswer) && button('edit', canFill ? 'Edit' : 'Copy', { type: 'edit' }, 'p')
  if (screen === 'review') return present(confirm('Confirm'), edit)

  const [pick = '', ...morePicks] = rootKeys(tree).flatMap(root => picksIn(tree, draft, root))
  if (morePicks.length > 0) return [review('Confirm…')]
  const isBare = toolAnswer ? toolAnswer.notes === '' : answer.text === optionAt(tree, pick)?.label
  const isWhole = labelAt(tree, pick, nameColumns) === labelAt(tree, pick)
  if (!isBare || !isWhole) return [review(`Confirm ${letterOf(pick)}…`)]
  return present(confirm(`Confirm ${optionName(tree, pick)}`), edit, button('note', 'Note', toReview, 'n'))
}

/** What can cost tokens. */
function spendingButtons(state: ViewState): Button[] {
  const { tree, navigation } = state
  const { screen, at, draft } = navigation
  const choice = choiceInView(tree, navigation)
  if (!tree.choices[choice]) {
    const mayExplain = !tree.closed && !isUnderWay(tree, 'explain', explainedAt(tree, choice))
    return present(mayExplain && button('explain', 'Explain', { type: 'explain' }, 'x'))
  }
  const option = screen === 'node' && optionInView(tree, navigation)
  const showsOptions = screen === 'node' ? at === choice : screen === 'compare' || screen === 'conclusion'
  const set = showsOptions && pickedSet(tree, draft, choice)
  const mayExploreAll = showsOptions && !tree.closed && !optionKeys(tree, choice).every(key => isTried(tree, key))
  return present(
    option && exploreButton(state, option),
    set && setButton(tree, set),
    option && mayAnalyse(tree, option) && button('analyse', `Analyse ${letterOf(option)}`, { type: 'analyse' }, 'i'),
    mayExploreAll && button('all', 'Explore all, then conclude', { type: 'explore-all' }, 'z'),
    concludeButton(state, choice),
  )
}

const isTried = (tree: Tree, key: Key): boolean => key in tree.findings || isUnderWay(tree, 'explore', key)

function exploreButton({ tree, navigation, stale }: ViewState, key: Key): Button | undefined {
  const letter = letterOf(key)
  const labels = {
    explore: !tree.closed && `Explore ${letter}`,
    again: !tree.closed && `Explore ${letter} again`,
    watch: key !== navigation.at && `Watch ${letter}`,
    read: `Report ${letter}`,
  }
  const step = exploreStep(tree, navigation, key, stale)
  const label = step && labels[step]
  return label ? button('explore', label, { type: 'explore' }, 'x') : undefined
}

function setButton(tree: Tree, key: Key): Button | undefined {
  if (isTried(tree, key)) return button('set', `Report ${letterOf(key)}`, { type: 'open', key }, '&')
  return tree.closed ? undefined : button('set', `Explore ${letterOf(key)}`, { type: 'explore', key }, '&')
}

/** Only an option that is still a bare label, as in the cheap mode or under Other. */
function mayAnalyse(tree: Tree, key: Key): boolean {
  const isKnown = optionAt(tree, key)?.reversible || tree.findings[key]
  return !tree.closed && !isSet(key) && !isKnown && !isUnderWay(tree, 'analyse', key)
}

function concludeButton({ tree, navigation, stale }: ViewState, choice: Key): Button | undefined {
  const conclusion = tree.conclusions[choice]
  if (conclusion && navigation.screen !== 'conclusion') {
    return button('conclusion', 'Conclusion', { type: 'show', screen: 'conclusion' }, 'r')
  }
  if (tree.closed || exploredIn(tree, choice).length === 0) return undefined
  if (isUnderWay(tree, 'conclude', choice) || isConcluded(tree, choice, Object.keys(stale))) return undefined
  return button('conclude', conclusion ? 'Conclude again' : 'Conclude', { type: 'conclude' }, 'r')
}

/** What neither costs anything nor changes the answer. */
function lookingButtons(state: ViewState): Button[] {
  const { tree, navigation } = state
  const { screen, at } = navigation
  const isNode = screen === 'node'
  const show = (to: Screen, label: string, key: string): Button | false =>
    screen !== to && button(to, label, { type: 'show', screen: to }, key)
  const areShown = !showsDetails(state, at)
  const choice = choiceInView(tree, navigation)
  return present(
    isNode && tree.choices[at] && button('details', areShown ? 'Details' : 'Less', { type: 'details', areShown }, '+'),
    isNode && tree.findings[at]?.report.changes.some(hasDiff) && show('changes', 'Diff', '='),
    nextReportButton(state),
    exploredIn(tree, choice).length > 0 && show('compare', 'Compare', 'v'),
    tree.choices[choice] && show('map', 'Map', 'm'),
    isNode && currentRun(tree, 'explore', at) && show('calls', 'Guard', 'l'),
  )
}

/** The way to read the reports by key without picking their options. */
function nextReportButton({ tree, navigation }: ViewState): Button | undefined {
  const { screen, at } = navigation
  const isReading = !isRoot(at) && ['node', 'changes', 'calls'].includes(screen)
  const reports = exploredIn(tree, isReading ? parentOf(at) : choiceInView(tree, navigation))
  const key = isReading ? reports[(reports.indexOf(at) + 1) % reports.length] : reports[0]
  if (!key || (isReading && key === at)) return undefined
  return button('next', isReading ? `Report ${letterOf(key)}` : 'Reports', { type: 'open', key }, ']')
}
