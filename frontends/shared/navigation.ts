import {
  type Draft,
  isBelow,
  isRoot,
  type Key,
  optionAt,
  parentOf,
  pathTo,
  picksIn,
  rootKey,
  rootOf,
  type Tree,
} from '../../core/session.ts'

export type Screen = 'node' | 'compare' | 'map' | 'calls' | 'review'

/** Where one front end's user is in a tree. Two front ends share the tree, and each has its own of these. */
export type Navigation = { screen: Screen; at: Key; draft: Draft }

export type Move =
  | { type: 'pick'; key: Key }
  | { type: 'open'; key: Key }
  | { type: 'show'; screen: Screen }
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

/** A deeper pick only makes sense with the options that lead to it, so it picks those too. */
function pick(tree: Tree, draft: Draft, key: Key): Draft {
  const isMulti = (option: Key): boolean => tree.choices[parentOf(option)]?.multiSelect === true
  const without = (picks: Key[], gone: Key[]): Key[] =>
    picks.filter(each => !gone.some(other => each === other || isBelow(each, other)))
  if (isMulti(key) && draft.picks.includes(key)) return { ...draft, picks: without(draft.picks, [key]) }
  const path = pathTo(key)
  const rivals = path.flatMap(step => (isMulti(step) ? [] : picksIn(tree, draft, parentOf(step))))
  const kept = without(
    draft.picks,
    rivals.filter(rival => !path.includes(rival)),
  )
  return { ...draft, picks: [...kept.filter(each => !path.includes(each)), ...path] }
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
  const picked = draft.picks.findLast(key => parentOf(key) === at && optionAt(tree, key))
  return picked ?? (isRoot(at) ? undefined : at)
}
