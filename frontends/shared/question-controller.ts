import {
  type ComposedAnswer,
  composeAnswer,
  confirm,
  currentRun,
  explainedAt,
  exploredIn,
  isRoot,
  isSet,
  type Key,
  type LiveTree,
  leaveForUserToSend,
  optionAt,
  rootKeys,
  rootOf,
  staleKeys,
  staleReports,
  type Tree,
  typedInput,
  UserError,
  unanswered,
} from '../../core/session.ts'
import type { QuestionAction } from './actions.ts'
import { decidedBefore } from './earlier/decided-before.ts'
import {
  choiceInView,
  exploreStep,
  followReports,
  isPicked,
  type Move,
  type Navigation,
  navigate,
  optionInView,
  standingPicks,
  startNavigation,
} from './navigation.ts'

/** Where a front end can put text for the user. Each says whether it worked. */
export type Outlets = {
  copy: (text: string) => Promise<boolean>
  /** Puts text in Claude Code's prompt. Without it, Edit copies. */
  fill?: (text: string) => Promise<boolean>
}

const pickFirst = 'Pick an option first, with its letter.'

/** Carries out one user's actions on one question, and keeps their place in its tree. The Controller has one for each. */
export class QuestionController {
  readonly live: LiveTree
  readonly #outlets: Outlets
  readonly #tell: (notice: string) => void
  /** The place after the last move, and the tree as it then was: reports may have been replaced since. */
  #last: { navigation: Navigation; tree: Tree }
  readonly #decidedBefore = new Map<Key, string | undefined>()

  constructor(live: LiveTree, outlets: Outlets, tell: (notice: string) => void) {
    this.live = live
    this.#outlets = outlets
    this.#tell = tell
    this.#last = { navigation: startNavigation, tree: live.tree }
  }

  get tree(): Tree {
    return this.live.tree
  }

  get navigation(): Navigation {
    return followReports(this.#last.navigation, this.#last.tree, this.tree)
  }

  /** The decision whose options the letters now stand for. */
  get choice(): Key {
    return choiceInView(this.tree, this.navigation)
  }

  /** What was chosen when a decision like the open one on screen came up before. The store is asked once. */
  get decidedBefore(): string | undefined {
    const { tree } = this
    const { screen, at } = this.navigation
    if (screen !== 'node' || tree.closed || !tree.choices[at]) return undefined
    if (!this.#decidedBefore.has(at)) this.#decidedBefore.set(at, decidedBefore(this.live.log.id, tree, at))
    return this.#decidedBefore.get(at)
  }

  /** Resolves once all that the action started has ended. What cannot be done throws a UserError that says why. */
  async act(action: QuestionAction): Promise<unknown> {
    const { live, tree, choice } = this
    const { copy, fill } = this.#outlets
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
        if (!tree.choices[choice]) throw new UserError('The question has to be explained first.')
        return live.exploreAll(choice, this.#picks())
      case 'conclude':
        if (exploredIn(tree, choice).length > 0) this.#move({ type: 'show', screen: 'conclusion' })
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
      case 'other': {
        const own = live.addOption(choice, action.text)
        this.#move({ type: 'open', key: choice })
        return this.#isPicked(own) ? undefined : this.#pick(own)
      }
      case 'note':
        return this.#move({ type: 'note', text: typedInput(action.text) })
      case 'choose':
        if (!this.#isPicked(action.key)) this.#move({ type: 'pick', key: action.key })
        return this.#move({ type: 'show', screen: 'review' })
      case 'confirm': {
        const answer = this.#answer()
        if (answer.text !== action.text) return this.#move({ type: 'show', screen: 'review' })
        return confirm(live, answer, copy)
      }
      case 'edit':
        return leaveForUserToSend(live, this.#answer(), fill ? 'filled' : 'copied', fill ?? copy)
      case 'continue': {
        const fork = tree.findings[this.#reportInView('Continue')]?.session ?? ''
        const { continueLive } = await import('./continue.ts')
        return this.#tell(await continueLive(fork, tree.cwd, copy))
      }
      default:
        return this.#move(action)
    }
  }

  #move(move: Move): void {
    this.#last = { navigation: navigate(this.navigation, this.tree, move), tree: this.tree }
  }

  /** Of several questions, each is explained when it first comes on screen. */
  async #open(key: Key): Promise<void> {
    const { tree } = this
    const isNew = isRoot(key) && rootOf(this.navigation.at) !== key && rootKeys(tree).includes(key)
    this.#move({ type: 'open', key })
    if (isNew && !currentRun(tree, 'explain', explainedAt(tree, key))) await this.live.explain(key)
  }

  /** The cheap mode lays out only labels, and analyses an option once it is picked. */
  async #pick(key: Key): Promise<void> {
    this.#move({ type: 'pick', key })
    const isUnanalysed = this.#isPicked(key) && !isSet(key) && !optionAt(this.tree, key)?.reversible
    if (this.live.options.cheap && isUnanalysed) await this.live.run('analyse', key)
  }

  /** The option is found here, not in the view: keys can be pressed faster than a view is redrawn. */
  async #exploreInView(): Promise<unknown> {
    const key = this.#optionInView()
    const step = exploreStep(this.tree, this.navigation, key, staleReports(this.tree))
    if (!step) throw new UserError(pickFirst)
    if (step === 'watch' || step === 'read') return this.#move({ type: 'open', key })
    return this.live.explore(key, this.#picks())
  }

  async #explore(key: Key, again = false): Promise<unknown> {
    if (this.tree.findings[key] && !again) return this.#move({ type: 'open', key })
    return this.live.explore(key, this.#picks())
  }

  #isPicked(key: Key): boolean {
    return isPicked(this.tree, this.navigation.draft, key)
  }

  #picks(): Key[] {
    return standingPicks(this.tree, this.navigation.draft)
  }

  #optionInView(): Key {
    const key = optionInView(this.tree, this.navigation)
    if (!key) throw new UserError(pickFirst)
    return key
  }

  /** The report being read, or else that of the pick. */
  #reportInView(what: string): Key {
    const { tree, navigation } = this
    const key = [navigation.at, optionInView(tree, navigation)].find(each => each && tree.findings[each])
    if (!key) throw new UserError(`${what} needs an explored option: open its report first.`)
    return key
  }

  #answer(): ComposedAnswer {
    const { tree } = this
    const { draft } = this.navigation
    const answer = composeAnswer(tree, draft, staleKeys(tree))
    if (answer) return answer
    const which = rootKeys(tree).length > 1 ? ` for question ${unanswered(tree, draft).join(', ')}` : ''
    throw new UserError(`Pick an answer first${which}.`)
  }
}
