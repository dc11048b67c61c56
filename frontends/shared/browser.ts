import {
  type Answer,
  composeAnswer,
  confirm,
  currentRun,
  handOverHere,
  isActive,
  type Key,
  type LiveTree,
  optionAt,
  optionKeys,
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
  type Move,
  type Navigation,
  navigate,
  optionInView,
  startNavigation,
} from './navigation.ts'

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

  /** The keys of the options that the letters now stand for. */
  optionsInView(): Key[] {
    return optionKeys(this.tree, choiceInView(this.tree, this.navigation))
  }

  /** Resolves once all that the action started has ended. What cannot be done throws a UserError that says why. */
  async act(action: Exclude<Action, { type: 'earlier' }>, tell: (notice: string) => void): Promise<unknown> {
    const { live } = this
    const { copy, fill } = this.#outlets
    switch (action.type) {
      case 'explain':
        return live.run('explain', rootOf(this.navigation.at))
      case 'analyse':
        return live.run('analyse', action.key ?? this.#optionInView())
      case 'pick':
        return this.#pick(action.key)
      case 'explore':
        return action.key ? this.#explore(action.key, action.again) : this.#exploreInView()
      case 'explore-all': {
        const unexplored = this.optionsInView().filter(key => !this.tree.findings[key])
        if (unexplored.length === 0) throw new UserError('There is no unexplored option here.')
        return Promise.all(unexplored.map(key => this.#explore(key)))
      }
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
      case 'continue': {
        const { findings, cwd } = this.tree
        const finding = findings[this.navigation.at] ?? findings[optionInView(this.tree, this.navigation) ?? '']
        if (!finding) throw new UserError('Continue needs an explored option: open its report first.')
        return tell(await (await import('./continue.ts')).continueLive(finding.session, cwd, copy))
      }
      default:
        return this.#move(action)
    }
  }

  #move(move: Move): void {
    this.#last = { navigation: navigate(this.navigation, this.tree, move), tree: this.tree }
  }

  #isPicked(key: Key): boolean {
    return this.navigation.draft.picks.includes(key)
  }

  #optionInView(): Key {
    const key = optionInView(this.tree, this.navigation)
    if (!key) throw new UserError('Pick an option first, with its letter.')
    return key
  }

  async #pick(key: Key): Promise<void> {
    this.#move({ type: 'pick', key })
    const isUnanalysed = this.#isPicked(key) && !optionAt(this.tree, key)?.reversible
    if (this.live.options.cheap && isUnanalysed) await this.live.run('analyse', key)
  }

  /** Resolved here, not in the view: keys can be pressed faster than a view is redrawn. */
  async #exploreInView(): Promise<unknown> {
    const key = this.#optionInView()
    if (isActive(currentRun(this.tree, 'explore', key))) return this.#move({ type: 'open', key })
    const isBeingRead = key === this.navigation.at && this.tree.findings[key] !== undefined
    if (isBeingRead && !staleReports(this.tree)[key]) throw new UserError('Pick an option first, with its letter.')
    return this.#explore(key, isBeingRead)
  }

  async #explore(key: Key, again = false): Promise<unknown> {
    if (this.tree.findings[key] && !again) return this.#move({ type: 'open', key })
    return this.live.run('explore', key)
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
    const which = tree.asking.questions ? ` for question ${unanswered(tree, draft).join(', ')}` : ''
    throw new UserError(`Pick an answer first${which}.`)
  }
}
