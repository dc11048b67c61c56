import { maxOptions } from '../model/shapes.ts'
import { staleReports } from '../report/files.ts'
import { TreeLog, treeId } from '../store/log.ts'
import { composeAnswer, unanswered } from '../tree/answer.ts'
import type { Answer } from '../tree/events.ts'
import { depthOf, type Key, rootOf } from '../tree/keys.ts'
import { findOption, isActive, maxDepth, optionAt, optionKeys, rootKeys, type Tree } from '../tree/tree.ts'
import type { View } from '../view/blocks.ts'
import { emptyView, treeView } from '../view/view.ts'
import type { Action } from './actions.ts'
import { confirm, handOverHere } from './handover.ts'
import {
  choiceInView,
  followReports,
  type Move,
  type Navigation,
  navigate,
  optionInView,
  startNavigation,
} from './navigation.ts'
import { Work, type WorkSetup } from './work.ts'

export type Frontend = WorkSetup & {
  /** The view has changed. */
  onChange: () => void
  copy: (text: string) => Promise<boolean>
  /** Puts text in Claude Code's prompt. Without it, Edit copies. */
  fill?: (text: string) => Promise<boolean>
}

type Visit = { work: Work; navigation: Navigation; seen: Tree }

const maxVisits = 20
const maxTypedCharacters = 4000
/** Longer than the transcript takes to show an answer that was just sent. */
const reopenAfterMs = 5000

/** What both front ends drive: it takes their actions, and gives the view that they draw. */
export class Controller {
  readonly #frontend: Frontend
  /** This conversation's questions, oldest first. */
  #visits: Visit[] = []
  #shown: Visit | undefined
  #notice: string | undefined
  readonly #clock: NodeJS.Timeout

  constructor(frontend: Frontend) {
    this.#frontend = frontend
    // Elapsed times and stale marks change with no event.
    this.#clock = setInterval(() => {
      const tree = this.#shown?.work.tree
      if (tree && (tree.runs.some(isActive) || Object.keys(tree.findings).length > 0)) frontend.onChange()
    }, 1000).unref()
  }

  /** The latest question's work, which is not always the one on screen. */
  get latest(): Work | undefined {
    return this.#visits.at(-1)?.work
  }

  /** Takes up the question that the conversation now waits on, and closes the one before. It spends nothing. */
  attach(opening: Pick<Tree, 'session' | 'cwd' | 'asking'>, { keepView = false } = {}): Work {
    const id = treeId(opening.session, opening.asking.id)
    const known = this.#visits.find(({ work }) => work.log.id === id)
    const visit = known ?? this.#visit(new TreeLog(opening))
    if (this.latest !== visit.work) {
      if (this.latest?.tree.session === opening.session) this.moveOn()
      this.#visits = [...this.#visits.filter(each => each !== visit), visit]
      for (const old of this.#visits.splice(0, this.#visits.length - maxVisits)) void old.work.close()
      this.#notice = undefined
      if (!keepView) this.#shown = visit
    }
    const { closed } = visit.work.tree
    // The user has rewound to a question that was answered before.
    if (closed && Date.now() - closed.at > reopenAfterMs) visit.work.record({ type: 'reopened' })
    this.#frontend.onChange()
    return visit.work
  }

  showLatest(): void {
    this.#shown = this.#visits.at(-1)
    this.#frontend.onChange()
  }

  /** Leaves this conversation: its forks end, and its questions stay open in the store. */
  async detach(): Promise<void> {
    const visits = this.#visits.splice(0)
    this.showLatest()
    await Promise.all(visits.map(({ work }) => work.close()))
  }

  /** The conversation has gone past the latest question. `reply` is what the user said, where that is known. */
  moveOn(reply?: string): void {
    const work = this.latest
    if (work && (!work.tree.closed || (reply && !work.tree.closed.reply))) work.record({ type: 'closed', reply })
  }

  /** Explains the open question, unless that has been paid for already. */
  async explain(): Promise<void> {
    const work = this.latest
    if (!work || work.tree.closed) return
    if (this.#frontend.options.cheap && work.tree.asking.questions) return
    await Promise.all(rootKeys(work.tree).map(key => work.run('explain', key)))
  }

  tell(notice: string | undefined): void {
    this.#notice = notice
    this.#frontend.onChange()
  }

  /** The keys of the options that the letters now stand for. */
  optionsInView(): Key[] {
    const visit = this.#shown
    return visit ? optionKeys(visit.work.tree, choiceInView(visit.work.tree, visit.navigation)) : []
  }

  view(columns: number): View {
    if (!this.#shown) return emptyView(this.#notice)
    const { work, navigation } = this.#shown
    return treeView({
      id: work.log.id,
      tree: work.tree,
      navigation,
      columns,
      now: Date.now(),
      stale: staleReports(work.tree),
      notices: [this.#notice, ...work.log.problems].flatMap(notice => notice ?? []),
      spendCap: this.#frontend.options.spendCap,
      canFill: this.#frontend.fill !== undefined,
      hasOthers: this.#others().length > 0,
    })
  }

  /** Resolves once all that the action started has ended. One meant for another tree (`view.tree`) is dropped. */
  async act(action: Action, tree?: string): Promise<void> {
    const visit = this.#shown
    if (!visit || (tree !== undefined && tree !== visit.work.log.id)) return
    this.#notice = undefined
    const done = this.#perform(visit, action)
    this.#frontend.onChange()
    await done.catch((error: Error) => this.tell(error.message))
  }

  async close(): Promise<void> {
    clearInterval(this.#clock)
    await Promise.all(this.#visits.map(({ work }) => work.close()))
  }

  #visit(log: TreeLog): Visit {
    const onChange = (): void => {
      visit.navigation = followReports(visit.navigation, visit.seen, log.tree)
      visit.seen = log.tree
      this.#frontend.onChange()
    }
    const work = new Work(log, { ...this.#frontend, onChange })
    const visit: Visit = { work, navigation: startNavigation, seen: log.tree }
    return visit
  }

  #others(): Visit[] {
    const isWorthShowing = ({ work }: Visit): boolean =>
      work === this.latest || Object.keys(work.tree.choices).length > 0
    return this.#visits.filter(visit => visit !== this.#shown && isWorthShowing(visit))
  }

  #move(visit: Visit, move: Move): void {
    visit.navigation = navigate(visit.navigation, visit.work.tree, move)
  }

  async #perform(visit: Visit, action: Action): Promise<unknown> {
    const { work } = visit
    const inView = optionInView(work.tree, visit.navigation)
    switch (action.type) {
      case 'explain':
        return work.run('explain', rootOf(visit.navigation.at))
      case 'analyse':
        return work.run('analyse', action.key)
      case 'pick':
        return this.#pick(visit, action.key)
      case 'explore':
        return this.#explore(visit, action.key ?? inView, action.again)
      case 'explore-all': {
        const unexplored = this.optionsInView().filter(key => !work.tree.findings[key])
        if (unexplored.length === 0) return this.tell('There is no unexplored option here.')
        return Promise.all(unexplored.map(key => this.#explore(visit, key)))
      }
      case 'stop':
        return work.stop(run => action.key === undefined || run.key === action.key)
      case 'other':
        return this.#addOwn(visit, action.text)
      case 'note':
        return this.#move(visit, { type: 'note', text: typed(action.text) })
      case 'choose':
        if (!visit.navigation.draft.picks.includes(action.key)) this.#move(visit, { type: 'pick', key: action.key })
        return this.#move(visit, { type: 'show', screen: 'review' })
      case 'confirm': {
        const answer = this.#answer(visit)
        if (answer.text !== action.text) return this.#move(visit, { type: 'show', screen: 'review' })
        return confirm(work, answer, this.#frontend.copy)
      }
      case 'edit': {
        const { fill, copy } = this.#frontend
        return handOverHere(work, this.#answer(visit), fill ? 'filled' : 'copied', fill ?? copy)
      }
      case 'continue': {
        const finding = work.tree.findings[action.key ?? inView ?? ''] ?? work.tree.findings[visit.navigation.at]
        if (!finding) return this.tell('Continue needs an explored option: open its report first.')
        const { continueLive } = await import('./continue.ts')
        return this.tell(await continueLive(finding.session, work.tree.cwd, this.#frontend.copy))
      }
      case 'earlier': {
        const others = this.#others()
        const position = this.#visits.indexOf(visit)
        this.#shown = others.findLast(other => this.#visits.indexOf(other) < position) ?? others.at(-1) ?? visit
        return undefined
      }
      default:
        return this.#move(visit, action)
    }
  }

  async #pick(visit: Visit, key: Key): Promise<void> {
    this.#move(visit, { type: 'pick', key })
    const isUnanalysed = visit.navigation.draft.picks.includes(key) && !optionAt(visit.work.tree, key)?.reversible
    if (this.#frontend.options.cheap && isUnanalysed) await visit.work.run('analyse', key)
  }

  async #explore(visit: Visit, key: Key | undefined, again = false): Promise<unknown> {
    const { tree } = visit.work
    if (!key) return this.tell('Pick an option first, with its letter.')
    if (tree.findings[key] && !again) return this.#move(visit, { type: 'open', key })
    if (tree.closed) return this.tell('This question is closed, so nothing more is explored.')
    if (depthOf(key) > maxDepth)
      return this.tell(`A tree is at most ${maxDepth} decisions deep. Continue goes on live.`)
    return visit.work.run('explore', key)
  }

  async #addOwn(visit: Visit, text: string): Promise<void> {
    const { work } = visit
    const label = typed(text)
    if (label === '') return this.tell('Type your own answer first.')
    if (work.tree.closed) return this.tell('This question is closed.')
    const key = choiceInView(work.tree, visit.navigation)
    work.record({ type: 'added', key, label })
    const own = findOption(work.tree, key, label)
    if (!own) return this.tell(`A decision holds ${maxOptions} options at most. Type this in Claude Code: ${label}`)
    this.#move(visit, { type: 'open', key })
    if (!visit.navigation.draft.picks.includes(own)) await this.#pick(visit, own)
  }

  #answer({ work: { tree }, navigation: { draft } }: Visit): Omit<Answer, 'id'> {
    const answer = composeAnswer(tree, draft, Object.keys(staleReports(tree)))
    if (answer) return answer
    throw new Error(
      `Pick an answer first${tree.asking.questions ? ` for question ${unanswered(tree, draft).join(', ')}` : ''}.`,
    )
  }
}

function typed(text: string): string {
  if (text.length <= maxTypedCharacters) return text.trim()
  throw new Error(`That is over ${maxTypedCharacters} characters. Type a long answer in Claude Code itself.`)
}
