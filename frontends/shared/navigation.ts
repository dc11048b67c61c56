import {
  type Draft,
  isBelow,
  isRoot,
  isSet,
  isUnderWay,
  type Key,
  madeWithout,
  membersOf,
  optionAt,
  parentOf,
  pathTo,
  picksIn,
  rootKey,
  rootOf,
  setKey,
  type Tree,
} from '../../core/session.ts'

// Where a user is in a tree, and what they have picked. All of it is pure, and none of it is stored.

/** `node` is a decision, or an option's report with the decision that follows it. `calls` has the guard's verdicts. */
export type Screen = 'node' | 'compare' | 'conclusion' | 'changes' | 'map' | 'calls' | 'review'

/** Two front ends share a tree, and each has its own of these. */
export type Navigation = {
  screen: Screen
  at: Key
  draft: Draft
  /** Whether options show all that is known of them. Until the user says, that depends on the room. */
  hasDetails?: boolean
}

export type Move =
  | { type: 'pick'; key: Key }
  | { type: 'open'; key: Key }
  | { type: 'show'; screen: Screen }
  | { type: 'details'; areShown: boolean }
  | { type: 'back' }
  | { type: 'top' }
  | { type: 'note'; text: string }
  | { type: 'toggle-findings' }

export const startNavigation: Navigation = {
  screen: 'node',
  at: rootKey(0),
  draft: { picks: [], note: '', withFindings: true },
}

export function navigate(navigation: Navigation, tree: Tree, move: Move): Navigation {
  const { screen, at, draft } = navigation
  switch (move.type) {
    case 'pick':
      return optionAt(tree, move.key) ? { ...navigation, draft: pick(tree, draft, move.key) } : navigation
    case 'open':
      return { ...navigation, screen: 'node', at: move.key }
    case 'show':
      return { ...navigation, screen: move.screen }
    case 'details':
      return { ...navigation, hasDetails: move.areShown }
    case 'back':
      return { ...navigation, screen: 'node', at: screen === 'node' ? parentOf(at) : at }
    case 'top':
      return { ...navigation, screen: 'node', at: rootOf(at) }
    case 'note':
      return { ...navigation, draft: { ...draft, note: move.text } }
    case 'toggle-findings':
      return { ...navigation, draft: { ...draft, withFindings: !draft.withFindings } }
  }
}

/**
 * A deeper pick only makes sense with the options that lead to it, so it picks those too.
 * The picks under an option that is dropped stay in the draft, and count again once that option does.
 */
function pick(tree: Tree, draft: Draft, key: Key): Draft {
  const isCheckbox = (option: Key): boolean => tree.choices[parentOf(option)]?.multiSelect === true && !isSet(option)
  if (isCheckbox(key) && isPicked(tree, draft, key))
    return { ...draft, picks: draft.picks.filter(each => each !== key) }
  const path = pathTo(key)
  const taken = path.flatMap(membersOf)
  const rivals = path.flatMap(step => (isCheckbox(step) ? [] : picksIn(tree, draft, parentOf(step))))
  return { ...draft, picks: [...draft.picks.filter(each => ![...taken, ...rivals].includes(each)), ...taken] }
}

/** Whether an option or a set is part of the answer. */
export function isPicked(tree: Tree, draft: Draft, key: Key): boolean {
  return pathTo(key).every(step =>
    isSet(step) ? pickedSet(tree, draft, parentOf(step)) === step : draft.picks.includes(step),
  )
}

export function pickedSet(tree: Tree, draft: Draft, choice: Key): Key | undefined {
  const picks = picksIn(tree, draft, choice)
  return picks.length > 1 ? setKey(picks) : undefined
}

/** The picks that are part of the answer, oldest first. */
export function standingPicks(tree: Tree, draft: Draft): Key[] {
  return draft.picks.filter(key => optionAt(tree, key) && isPicked(tree, draft, key))
}

/** A new report replaces all that lay below the old one, so picks and places there mean nothing any more. */
export function followReports(navigation: Navigation, before: Tree, now: Tree): Navigation {
  const replaced = Object.keys(before.findings).filter(key => before.findings[key]?.run !== now.findings[key]?.run)
  if (replaced.length === 0) return navigation
  const { at, draft } = navigation
  return {
    ...navigation,
    at: pathTo(at).find(key => replaced.includes(key)) ?? at,
    draft: { ...draft, picks: draft.picks.filter(pick => !replaced.some(key => isBelow(pick, key))) },
  }
}

/** The decision whose options the letters stand for. */
export function choiceInView(tree: Tree, { at }: Navigation): Key {
  return tree.choices[at] ? at : parentOf(at)
}

/** The option that Explore and Continue act on: the latest pick in view, or else the branch being read. */
export function optionInView(tree: Tree, { at, draft }: Navigation): Key | undefined {
  const picked = standingPicks(tree, draft).findLast(key => parentOf(key) === at)
  return picked ?? (isRoot(at) ? undefined : at)
}

/** What Explore does with an option now. Nothing, for a report that is on screen and up to date. */
export function exploreStep(
  tree: Tree,
  { at }: Navigation,
  key: Key,
  stale: Record<Key, string[]>,
): 'explore' | 'watch' | 'read' | 'again' | undefined {
  if (isUnderWay(tree, 'explore', key)) return 'watch'
  if (!tree.findings[key]) return 'explore'
  if (key !== at) return 'read'
  return stale[key] || madeWithout(tree, key).length > 0 ? 'again' : undefined
}
