import {
  currentRun,
  isRoot,
  looksLikeQuestion,
  pathTo,
  picksIn,
  rootKeys,
  rootOf,
  totalUsage,
} from '../../../core/session.ts'
import { choiceInView } from '../navigation.ts'
import { type Block, button, buttons, gap, oneLine, present, type Span, span, text, type View } from './blocks.ts'
import { choiceBlocks } from './choice.ts'
import { compareBlocks } from './compare.ts'
import { mapBlocks } from './map.ts'
import { callsBlocks, reportBlocks } from './report.ts'
import { answerStatus, reviewBlocks } from './review.ts'
import type { ViewState } from './state.ts'
import { toolbar } from './toolbar.ts'
import { dollars, optionName, usageSummary } from './words.ts'

export function emptyView(notice = 'Claude is not waiting on a question. The next one will appear here.'): View {
  return { place: 'empty', toolbar: [], blocks: [text(notice, 'dim')], footer: [] }
}

export function treeView(state: ViewState): View {
  const { id, tree, navigation, notices } = state
  return {
    tree: id,
    place: `${id}:${navigation.screen}:${navigation.at}`,
    reveal: navigation.draft.picks.at(-1),
    toolbar: toolbar(state),
    blocks: [...notices.map(notice => text(notice, 'warn')), ...answerStatus(tree), ...screenBlocks(state)],
    footer: spending(state),
  }
}

function screenBlocks(state: ViewState): Block[] {
  const { tree, navigation } = state
  const { at } = navigation
  switch (navigation.screen) {
    case 'map':
      return mapBlocks(state)
    case 'compare':
      return compareBlocks(state, choiceInView(tree, navigation))
    case 'review':
      return reviewBlocks(state)
    case 'calls':
      return [breadcrumb(state), ...callsBlocks(state, at)]
    case 'node': {
      if (isRoot(at)) return [...questionTabs(state), ...unexplained(state), ...choiceBlocks(state, at)]
      const next = tree.choices[at] ? [gap, text('The next decision', 'accent'), ...choiceBlocks(state, at)] : []
      return [breadcrumb(state), ...reportBlocks(state, at), ...next]
    }
  }
}

function breadcrumb({ tree, navigation: { at } }: ViewState): Block {
  const question = oneLine(tree.choices[rootOf(at)]?.question ?? '', 40)
  const trail = pathTo(at).map(key =>
    span(` › ${optionName(tree, key, key === at ? 60 : 24)}`, key === at ? 'strong' : 'dim'),
  )
  return { kind: 'text', spans: [span(question, 'dim'), ...trail] }
}

function questionTabs({ tree, navigation: { at, draft } }: ViewState): Block[] {
  const roots = rootKeys(tree)
  const tabs = roots.map(key => {
    const name = oneLine(tree.choices[key]?.header || `Question ${key}`, 20)
    const label = `${picksIn(tree, draft, key).length > 0 ? '☒' : '☐'} ${key === at ? `‹${name}›` : name}`
    return button(`open:${key}`, label, { type: 'open', key }, key)
  })
  return roots.length > 1 ? [buttons(tabs)] : []
}

function unexplained({ tree, navigation: { at } }: ViewState): Block[] {
  if (tree.choices[at]) return []
  const ending = oneLine(
    tree.asking.text
      .trim()
      .split(/\n\s*\n/)
      .at(-1) ?? '',
    400,
  )
  const offer =
    (tree.isDecision ?? looksLikeQuestion(tree.asking))
      ? 'This question has not been explained yet.'
      : 'No decision was noticed in this reply. Explain looks for one anyway.'
  const isUntouched = !tree.closed && !currentRun(tree, 'explain', at)
  return present(text(ending), isUntouched && text(offer, 'dim'))
}

function spending({ tree, spendCap }: ViewState): Span[] {
  if (!tree.runs.some(({ usage }) => usage)) return []
  const { costUsd, ...tokens } = totalUsage(tree.runs)
  const forks = costUsd === undefined ? '' : `; forks ${dollars(costUsd)} of ${dollars(spendCap)}`
  return [span(`This question: ${usageSummary(tokens)}${forks}`, 'dim')]
}
