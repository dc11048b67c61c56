import {
  branchKeys,
  currentRun,
  type Key,
  pathTo,
  rootKeys,
  type StoredTree,
  type Tree,
  totalUsage,
} from '../../../core/session.ts'
import { startNavigation } from '../../shared/navigation.ts'
import { askedAt, outcomeOf } from '../../shared/record/outcome.ts'
import { type Block, gap, present, text } from '../../shared/view/blocks.ts'
import { choiceBlocks } from '../../shared/view/choice.ts'
import { mapBlocks } from '../../shared/view/map.ts'
import { plainText } from '../../shared/view/plain.ts'
import { reportBlocks } from '../../shared/view/report.ts'
import { answerStatus } from '../../shared/view/review.ts'
import type { ViewState } from '../../shared/view/state.ts'
import { optionName, usageSummary } from '../../shared/view/words.ts'

/** Every screen of a tree, one below the other: the map, each question, and each branch that was tried. */
export function treeText({ id, tree }: StoredTree, stale: Record<Key, string[]>, columns: number): string {
  const { chosen } = outcomeOf(tree)
  const state: ViewState = {
    id,
    tree,
    navigation: { ...startNavigation, draft: { ...startNavigation.draft, picks: chosen } },
    columns,
    now: Date.now(),
    stale,
    notices: [],
    spendCap: 0,
    canFill: false,
    hasOthers: false,
  }
  return plainText(
    present(
      text(`Tree ${id}, asked on ${askedAt(tree).slice(0, 10)} in ${tree.cwd}`),
      ...answerStatus(tree),
      gap,
      ...mapBlocks(state),
      ...rootKeys(tree).flatMap(root => [gap, ...choiceBlocks(state, root), ...branches(state, root)]),
      gap,
      tree.runs.some(({ usage }) => usage) && text(`This question: ${usageSummary(totalUsage(tree.runs))}`),
    ),
  )
}

function branches(state: ViewState, choice: Key): Block[] {
  const { tree } = state
  return branchKeys(tree, choice)
    .filter(key => currentRun(tree, 'explore', key))
    .flatMap(key => [
      gap,
      text(`── ${trail(tree, key)}`),
      ...reportBlocks(state, key),
      ...(tree.choices[key] ? [gap, text('The next decision'), ...choiceBlocks(state, key)] : []),
      ...branches(state, key),
    ])
}

const trail = (tree: Tree, key: Key): string =>
  pathTo(key)
    .map(step => optionName(tree, step, 40))
    .join(' › ')
