import {
  type Answer,
  composeAnswer,
  confirm,
  currentRun,
  explainedAt,
  exploredIn,
  handOverHere,
  isActive,
  isRoot,
  isSet,
  type Key,
  type LiveTree,
  madeWithout,
  optionAt,
  optionKeys,
  rootKeys,
  rootOf,
  staleReports,
  type Tree,
  typedInput,
  UserError,
  unanswered,
} from '../../core/session.ts'
import type { Action } from './actions.ts'
import {
  choiceInView,
  followReports,
  isPicked,
  type Move,
  type Navigation,
  navigate,
  optionInView,
  standingPicks,
  startNavigation,
} from './navigation.ts'
import { decidedBefore } from './record/earlier.ts'

/** Where a front end can put text for the user. Each says whether it worked. */
export type Outlets = {
  copy: (text: string) => Promise<boolean>
  /** Puts text in Claude Code's prompt. Without it, Edit copies. */
  fill?: (text: string) => Promise<boolean>
}

/** One front end's user on one tree: where they are, what they have picked, and what their actions do. */
export class TreeBrowser {
  readonly live: LiveTree
  readonly #outlets: Outlets
  /** The navigation, and the tree that it was last brought in line with. */
  #last: { navigation: Navigation; tree: Tree }
  readonly #decidedBefore = new Map<Key, string | undefined>()

  constructor(live: LiveTree, outlets: Outlets) {
    this.live = live
    this.#outlets = outlets
    this.#last = { navigation: startNavigation, tree: live.tree }
  }

  get tree(): Tree {
    return this.live.tree
  }

  get navigation(): Navigation {
    return followReports(this.#last.navigation, this.#last.tree, this.tree)
  }

  /** What was chosen when a decision like the open one on screen came up before. The store is asked once. */
  get decidedBefore(): string | undefined {
    const { tree } = this
    const { screen, at } = this.navigation
    if (screen !== 'node' || tree.closed || !tree.choices[at]) return undefined
    if (!this.#decidedBefore.has(at)) this.#decidedBefore.set(at, decidedBefore(this.live.log.id, tree, at))
    return this.#decidedBefore.get(at)
  }

  /** The keys of the options that the letters now stand for. */
  optionsInView(): Key[] {
    return optionKeys(this.tree, choiceInView(this.tree, this.navigation))
  }

  /** Resolves once all that the action started has ended. What cannot be done throws a UserError that says why. */
  async act(
    action: Exclude<Action, { type: 'earlier' | 'reopen' | 'key' }>,
    tell: (notice: string) => void,
  ): Promise<unknown> {
    const { live } = this
    const { copy, fill } = this.#outlets
    const choice = choiceInView(this.tree, this.navigation)
    switch (action.type) {
      case 'explain':
        return live.run('explain', rootOf(choice))
      case 'analyse':
        return live.run('analyse', action.key ?? this.#optionInView())
      case 'pick':
        return this.#pick(action.key)
      case 'open':
        return this.#open(action.key)
      case 'explore':
        return action.key ? this.#explore(action.key, action.again) : this.#exploreInView()
      case 'explore-all':
        if (!this.tree.choices[choice]) throw new UserError('The question has to be explained first.')
        return live.exploreAll(choice, this.#picks())
      case 'conclude':
        if (exploredIn(this.tree, choice).length > 0) this.#move({ type: 'show', screen: 'conclusion' })
        return live.conclude(choice, this.#picks())
      case 'ask': {
        const key = this.#reportInView('A follow-up')
        this.#move({ type: 'open', key })
        return live.ask(key, action.text)
      }
      case 'given':
        return live.addGiven(action.text)
      case 'retract':
        return live.removeGiven(action.text)
      case 'stop':
        return live.stop(action.key)
      case 'other':
        return this.#addOwn(action.text)
      case 'note':
        return this.#move({ type: 'note', text: typedInput(action.text) })
      case 'choose':
        if (!this.#isPicked(action.key)) this.#move({ type: 'pick', key: action.key })
        return this.#move({ type: 'show', screen: 'review' })
      case 'confirm': {
        const answer = this.#answer()
        return answer.text === action.text
          ? confirm(live, answer, copy)
          : this.#move({ type: 'show', screen: 'review' })
      }
      case 'edit':
        return handOverHere(live, this.#answer(), fill ? 'filled' : 'copied', fill ?? copy)
      case 'save':
        return tell((await import('./record/save.ts')).saveAndSay({ id: live.log.id, tree: this.tree }))
      case 'continue': {
        const { findings, cwd } = this.tree
        const session = findings[this.#reportInView('Continue')]?.session ?? ''
        return tell(await (await import('./continue.ts')).continueLive(session, cwd, copy))
      }
      default:
        return this.#move(action)
    }
  }

  #move(move: Move): void {
    this.#last = { navigation: navigate(this.navigation, this.tree, move), tree: this.tree }
  }

  #isPicked(key: Key): boolean {
    return isPicked(this.tree, this.navigation.draft, key)
  }

  #picks(): Key[] {
    return standingPicks(this.tree, this.navigation.draft)
  }

  /** The report being read, or else that of the pick. */
  #reportInView(what: string): Key {
    const key = [this.navigation.at, optionInView(this.tree, this.navigation)].find(
      each => this.tree.findings[each ?? ''],
    )
    if (!key) throw new UserError(`${what} needs an explored option: open its report first.`)
    return key
  }

  /** Of several questions, each is explained when it first comes on screen. */
  async #open(key: Key): Promise<void> {
    const { tree } = this
    const isNew = isRoot(key) && rootOf(this.navigation.at) !== key && rootKeys(tree).includes(key)
    this.#move({ type: 'open', key })
    if (isNew && !currentRun(tree, 'explain', explainedAt(tree, key))) await this.live.explain(key)
  }

  #optionInView(): Key {
    const key = optionInView(this.tree, this.navigation)
    if (!key) throw new UserError('Pick an option first, with its letter.')
    return key
  }

  async #pick(key: Key): Promise<void> {
    this.#move({ type: 'pick', key })
    const isUnanalysed = this.#isPicked(key) && !isSet(key) && !optionAt(this.tree, key)?.reversible
    if (this.live.options.cheap && isUnanalysed) await this.live.run('analyse', key)
  }

  /** Resolved here, not in the view: keys can be pressed faster than a view is redrawn. */
  async #exploreInView(): Promise<unknown> {
    const key = this.#optionInView()
    if (isActive(currentRun(this.tree, 'explore', key))) return this.#move({ type: 'open', key })
    const isBeingRead = key === this.navigation.at && this.tree.findings[key] !== undefined
    const isOutdated = staleReports(this.tree)[key] || madeWithout(this.tree, key).length > 0
    if (isBeingRead && !isOutdated) throw new UserError('Pick an option first, with its letter.')
    return this.#explore(key, isBeingRead)
  }

  async #explore(key: Key, again = false): Promise<unknown> {
    if (this.tree.findings[key] && !again) return this.#move({ type: 'open', key })
    return this.live.explore(key, this.#picks())
  }

  async #addOwn(label: string): Promise<void> {
    const key = choiceInView(this.tree, this.navigation)
    const own = this.live.addOption(key, label)
    this.#move({ type: 'open', key })
    if (!this.#isPicked(own)) await this.#pick(own)
  }

  #answer(): Omit<Answer, 'id'> {
    const { tree } = this
    const { draft } = this.navigation
    const answer = composeAnswer(tree, draft, Object.keys(staleReports(tree)))
    if (answer) return answer
    const which = rootKeys(tree).length > 1 ? ` for question ${unanswered(tree, draft).join(', ')}` : ''
    throw new UserError(`Pick an answer first${which}.`)
  }
}
