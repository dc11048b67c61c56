import type { Work } from '../../core/engine/work.ts'
import { staleReports } from '../../core/report/files.ts'
import { TreeLog, treeId } from '../../core/store/log.ts'
import { readAnswerTo } from '../../core/transcript/asking.ts'
import type { Key } from '../../core/tree/keys.ts'
import { isActive, rootKeys, type Tree } from '../../core/tree/tree.ts'
import type { Action } from './actions.ts'
import type { View } from './view/blocks.ts'
import { emptyView, treeView } from './view/view.ts'
import { type Frontend, Visit } from './visit.ts'

const maxVisits = 20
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
  attach(opening: Pick<Tree, 'session' | 'cwd' | 'asking'> & { path?: string }, { keepView = false } = {}): Work {
    const id = treeId(opening.session, opening.asking.id)
    const known = this.#visits.find(({ work }) => work.log.id === id)
    const visit = known ?? new Visit(new TreeLog(opening), this.#frontend)
    if (this.latest !== visit.work) {
      const before = this.latest?.tree
      // The next question can come before the transcript has been looked at for the answer to the last.
      if (before?.session === opening.session) this.moveOn(opening.path && readAnswerTo(opening.path, before.asking.id))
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

  optionsInView(): Key[] {
    return this.#shown?.optionsInView() ?? []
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
    const done = action.type === 'earlier' ? this.#showEarlier(visit) : visit.act(action, notice => this.tell(notice))
    this.#frontend.onChange()
    await done?.catch((error: Error) => this.tell(error.message))
  }

  async close(): Promise<void> {
    clearInterval(this.#clock)
    await Promise.all(this.#visits.map(({ work }) => work.close()))
  }

  #others(): Visit[] {
    const isWorthShowing = ({ work }: Visit): boolean =>
      work === this.latest || Object.keys(work.tree.choices).length > 0
    return this.#visits.filter(visit => visit !== this.#shown && isWorthShowing(visit))
  }

  #showEarlier(visit: Visit): undefined {
    const others = this.#others()
    const position = this.#visits.indexOf(visit)
    this.#shown = others.findLast(other => this.#visits.indexOf(other) < position) ?? others.at(-1) ?? visit
  }
}
