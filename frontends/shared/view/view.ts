import {
  currentRun,
  explainedAt,
  isRoot,
  type Key,
  looksLikeQuestion,
  pathTo,
  picksIn,
  rootKeys,
  rootOf,
  totalUsage,
} from '../../../core/session.ts'
import { choiceInView, standingPicks } from '../navigation.ts'
import {
  type Block,
  type Button,
  buttons,
  gap,
  line,
  oneLine,
  present,
  prose,
  type Span,
  span,
  text,
  type View,
} from './blocks.ts'
import { diffBlocks } from './changes.ts'
import { choiceBlocks } from './choice.ts'
import { compareBlocks } from './compare.ts'
import { conclusionBlocks } from './conclusion.ts'
import { mapBlocks } from './map.ts'
import { openButton } from './marks.ts'
import { buttonRows, clamp, heightOf, widthOf } from './measure.ts'
import { guardScreenBlocks, reportBlocks } from './report.ts'
import { answerStatus, reviewBlocks } from './review.ts'
import { isPrintout, type ViewState } from './state.ts'
import { toolbar } from './toolbar.ts'
import { dollars, missWarning, optionName, questionAt, tokenCount, usageSummary, withoutTicks } from './words.ts'

export function emptyView(notice = 'Claude is not waiting on a question. The next one will appear here.'): View {
  return { place: 'empty', toolbar: [], blocks: [text(notice, 'dim')], footer: [] }
}

export function treeView(state: ViewState): View {
  const { id, tree, navigation, notices = [], columns, rows = Infinity } = state
  const keys = toolbar(state)
  const news = [
    ...notices.map(notice => text(notice, 'warn')),
    ...answerStatus(tree),
    ...present(state.decidedBefore && text(state.decidedBefore, 'accent')),
    ...likelyCost(state, keys),
  ]
  return {
    tree: id,
    place: `${id}:${navigation.screen}:${navigation.at}`,
    reveal: standingPicks(tree, navigation.draft).at(-1),
    toolbar: keys,
    blocks: [...news, ...screenBlocks(state, rows - buttonRows(keys, columns) - heightOf(news, columns))],
    footer: spending(state),
  }
}

function screenBlocks(state: ViewState, rows: number): Block[] {
  const { tree, navigation, columns } = state
  const { at } = navigation
  const choice = choiceInView(tree, navigation)
  switch (navigation.screen) {
    case 'map':
      return mapBlocks(state)
    case 'compare':
      return compareBlocks(state, choice)
    case 'conclusion':
      return [line(...prose(questionAt(tree, choice), 'dim')), ...conclusionBlocks(state, choice)]
    case 'review':
      return reviewBlocks(state)
    case 'calls':
      return [breadcrumb(state), ...guardScreenBlocks(state, at)]
    case 'changes':
      return [breadcrumb(state), ...diffBlocks(tree.findings[at]?.report.changes ?? [], columns)]
    case 'node': {
      if (!isRoot(at)) return [breadcrumb(state), ...branchBlocks(state, at, rows)]
      const above = [...questionTabs(state), ...unexplained(state)]
      return [...above, ...choiceBlocks(state, at, rows - heightOf(above, columns))]
    }
  }
}

/** An option's report, and the decision that it leads to. */
export function branchBlocks(state: ViewState, key: Key, rows?: number): Block[] {
  const heading = state.tree.choices[key] ? [gap, text('The next decision', 'accent')] : []
  return [...reportBlocks(state, key), ...heading, ...choiceBlocks(state, key, rows)]
}

function breadcrumb(state: ViewState): Block {
  const { tree, navigation, columns } = state
  const { at } = navigation
  const room = isPrintout(state) ? Infinity : Math.floor(columns / 2)
  const trail = pathTo(at).map(key =>
    key === at ? span(` › ${optionName(tree, key, room)}`, 'strong') : span(` › ${optionName(tree, key, 20)}`, 'dim'),
  )
  const left = trail.reduce((width, { text }) => width - widthOf(text), columns - 1)
  return line(...clamp(prose(tree.choices[rootOf(at)]?.question ?? '', 'dim'), Math.max(16, left), 1), ...trail)
}

function questionTabs({ tree, navigation: { at, draft }, columns }: ViewState): Block[] {
  const roots = rootKeys(tree)
  const tabs = roots.map(key => {
    const { header, question = '' } = tree.choices[key] ?? {}
    const room = header ? 20 : Math.max(12, Math.floor(columns / roots.length) - 10)
    const name = oneLine(withoutTicks(header || question), room)
    const label = `${picksIn(tree, draft, key).length > 0 ? '☒' : '☐'} ${key === at ? `‹${name}›` : name}`
    return openButton(key, label, key)
  })
  return roots.length > 1 ? [buttons(tabs)] : []
}

/** Until a reply is explained, its last paragraph stands for the question. */
function unexplained({ tree, navigation: { at } }: ViewState): Block[] {
  if (tree.choices[at]) return []
  const paragraphs = tree.asking.text.trim().split(/\n\s*\n/)
  const ending = oneLine(paragraphs.at(-1) ?? '', 400)
  const offer =
    (tree.isDecision ?? looksLikeQuestion(tree.asking))
      ? 'This question has not been explained yet.'
      : 'No decision was noticed in this reply. Explain looks for one anyway.'
  const isUntouched = !tree.closed && !currentRun(tree, 'explain', explainedAt(tree, at))
  return present(line(...prose(ending)), isUntouched && text(offer, 'dim'))
}

function likelyCost({ likelyMiss }: ViewState, keys: Button[]): Block[] {
  const maySpend = keys.some(({ action }) => ['explore', 'explore-all', 'conclude'].includes(action.type))
  return likelyMiss && maySpend ? [text(missWarning(likelyMiss), 'warn')] : []
}

function spending({ tree, spendCap = 0, columns }: ViewState): Span[] {
  if (!tree.runs.some(({ usage }) => usage)) return []
  const { costUsd, ...tokens } = totalUsage(tree.runs)
  const forks = costUsd === undefined ? '' : `; forks ${dollars(costUsd)} of ${dollars(spendCap)}`
  const whole = `This question: ${usageSummary(tokens)}${forks}`
  return [span(whole.length <= columns ? whole : `This question: ${tokenCount(tokens)} tokens${forks}`, 'dim')]
}
