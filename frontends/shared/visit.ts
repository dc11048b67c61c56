import { confirm, handOverHere } from '../../core/engine/handover.ts'
import { Work, type WorkSetup } from '../../core/engine/work.ts'
import { UserError } from '../../core/errors.ts'
import { staleReports } from '../../core/report/files.ts'
import type { TreeLog } from '../../core/store/log.ts'
import { composeAnswer, unanswered } from '../../core/tree/answer.ts'
import type { Answer } from '../../core/tree/events.ts'
import { depthOf, type Key, rootOf } from '../../core/tree/keys.ts'
import { maxOptions } from '../../core/tree/shapes.ts'
import { currentRun, findOption, isActive, maxDepth, optionAt, optionKeys, type Tree } from '../../core/tree/tree.ts'
import type { Action } from './actions.ts'
import { choiceInView, followReports, type Move, navigate, optionInView, startNavigation } from './navigation.ts'

export type Frontend = WorkSetup & {
  /** The view has changed. */
  onChange: () => void
  copy: (text: string) => Promise<boolean>
  /** Puts text in Claude Code's prompt. Without it, Edit copies. */
  fill?: (text: string) => Promise<boolean>
}

const maxTypedCharacters = 4000

/** One front end's user on one tree: where they are, what they have picked, and what their actions do. */
export class Visit {
  readonly work: Work
  navigation = startNavigation
  readonly #frontend: Frontend

  constructor(log: TreeLog, frontend: Frontend) {
    let seen = log.tree
    const onChange = (): void => {
      this.navigation = followReports(this.navigation, seen, log.tree)
      seen = log.tree
      frontend.onChange()
    }
    this.#frontend = frontend
    this.work = new Work(log, { ...frontend, onChange })
  }

  get tree(): Tree {
    return this.work.tree
  }

  /** The keys of the options that the letters now stand for. */
  optionsInView(): Key[] {
    return optionKeys(this.tree, choiceInView(this.tree, this.navigation))
  }

  /** Resolves once all that the action started has ended. What cannot be done throws a UserError that says why. */
  async act(action: Exclude<Action, { type: 'earlier' }>, tell: (notice: string) => void): Promise<unknown> {
    const { work } = this
    const { copy, fill } = this.#frontend
    switch (action.type) {
      case 'explain':
        return work.run('explain', rootOf(this.navigation.at))
      case 'analyse':
        return work.run('analyse', action.key ?? this.#optionInView())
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
        return work.stop(run => action.key === undefined || run.key === action.key)
      case 'other':
        return this.#addOwn(typed(action.text))
      case 'note':
        return this.#move({ type: 'note', text: typed(action.text) })
      case 'choose':
        if (!this.#isPicked(action.key)) this.#move({ type: 'pick', key: action.key })
        return this.#move({ type: 'show', screen: 'review' })
      case 'confirm': {
        const answer = this.#answer()
        return answer.text === action.text
          ? confirm(work, answer, copy)
          : this.#move({ type: 'show', screen: 'review' })
      }
      case 'edit':
        return handOverHere(work, this.#answer(), fill ? 'filled' : 'copied', fill ?? copy)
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
    this.navigation = navigate(this.navigation, this.tree, move)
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
    if (this.#frontend.options.cheap && isUnanalysed) await this.work.run('analyse', key)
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
    if (this.tree.closed) throw new UserError('This question is closed, so nothing more is explored.')
    if (depthOf(key) > maxDepth)
      throw new UserError(`A tree is at most ${maxDepth} decisions deep. Continue goes on live.`)
    return this.work.run('explore', key)
  }

  async #addOwn(label: string): Promise<void> {
    if (label === '') throw new UserError('Type your own answer first.')
    if (this.tree.closed) throw new UserError('This question is closed.')
    const key = choiceInView(this.tree, this.navigation)
    if (!this.tree.choices[key])
      throw new UserError(`The question has to be explained first. Your answer was: ${label}`)
    this.work.record({ type: 'added', key, label })
    const own = findOption(this.tree, key, label)
    if (!own) throw new UserError(`A decision holds ${maxOptions} options at most. Type this in Claude Code: ${label}`)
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

function typed(text: string): string {
  if (text.length <= maxTypedCharacters) return text.trim()
  throw new UserError(`That is over ${maxTypedCharacters} characters. Type a long answer in Claude Code itself.`)
}
