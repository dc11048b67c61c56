import { type Key, type LiveTree, type Session, staleReports, type Tree, watchPath } from '../../core/session.ts'
import type { Action } from './actions.ts'
import { type Outlets, TreeBrowser } from './browser.ts'
import { choiceInView } from './navigation.ts'
import { buttonsOf, type View } from './view/blocks.ts'
import { emptyView, treeView } from './view/view.ts'

/** `onChange` is called whenever the view may have changed. */
export type Frontend = Outlets & { onChange: () => void }

/** Puts a session on a screen: it gives the view to draw, and takes the actions of that view's buttons. */
export class Controller {
  readonly #session: Session
  readonly #frontend: Frontend
  readonly #browsers = new WeakMap<LiveTree, TreeBrowser>()
  /** The files that the reports on screen cite: a change to one makes a report stale, with no event in the tree. */
  readonly #cited = new Map<string, () => void>()
  #shown: TreeBrowser | undefined
  #notice: string | undefined
  #size: { columns: number; rows?: number } = { columns: 80 }

  /** A new question comes on screen by itself only with `showsEachQuestion`. */
  constructor(session: Session, frontend: Frontend, { showsEachQuestion = true } = {}) {
    this.#session = session
    this.#frontend = frontend
    session.on('change', () => this.#changed())
    session.on('problem', problem => this.tell(problem))
    session.on('question', live => {
      this.#browsers.set(live, this.#browsers.get(live) ?? new TreeBrowser(live, frontend))
      this.#notice = undefined
      if (showsEachQuestion) this.showLatest()
    })
  }

  showLatest(): void {
    this.#show(this.#session.latest)
  }

  tell(notice: string | undefined): void {
    this.#notice = notice
    this.#changed()
  }

  optionsInView(): Key[] {
    return this.#shown?.optionsInView() ?? []
  }

  /** `rows` is the room for the blocks and the toolbar. Without it, the view leaves nothing for later. */
  view(columns: number, rows?: number): View {
    this.#size = { columns, rows }
    if (!this.#shown)
      return emptyView(this.#notice ?? (this.#session.isReading ? 'Reading the conversation…' : undefined))
    const { live, navigation } = this.#shown
    return treeView({
      id: live.log.id,
      tree: live.tree,
      navigation,
      columns,
      rows,
      now: Date.now(),
      stale: staleReports(live.tree),
      decidedBefore: this.#shown.decidedBefore,
      notices: [this.#notice, ...live.log.problems].flatMap(notice => notice ?? []),
      spendCap: live.options.spendCap,
      likelyMiss: live.likelyMiss(choiceInView(live.tree, navigation)),
      canFill: this.#frontend.fill !== undefined,
      hasOthers: this.#others().length > 0,
    })
  }

  /** Resolves once all that the action started has ended. One meant for another tree (`view.tree`) is dropped. */
  async act(action: Action, tree?: string): Promise<void> {
    const shown = this.#shown
    if (action.type === 'save' && Object.keys(shown?.tree.choices ?? {}).length === 0) return this.#saveLatest()
    if (!shown || (tree !== undefined && tree !== shown.live.log.id)) return
    if (action.type === 'key') return this.#press(action.key, action.seen)
    this.#notice = undefined
    if (action.type === 'earlier') return this.#showBefore(shown.live)
    const done = action.type === 'reopen' ? this.#reopen(shown.tree) : shown.act(action, notice => this.tell(notice))
    this.#changed()
    await done.catch((error: Error) => this.tell(error.message))
  }

  /** Closes the session too. */
  async close(): Promise<void> {
    await this.#session.close()
    for (const unwatch of this.#cited.values()) unwatch()
  }

  /** A key does what it means by now, but only an answer that was on screen can be confirmed. */
  async #press(key: string, seen: Action | undefined): Promise<void> {
    const action = buttonsOf(this.view(this.#size.columns, this.#size.rows)).find(each => each.key === key)?.action
    if (action?.type !== 'confirm') return action && this.act(action)
    return this.act(seen?.type === 'confirm' ? seen : { type: 'show', screen: 'review' })
  }

  async #reopen({ asking, closed }: Tree): Promise<void> {
    this.#show(this.#session.reopen(closed && asking))
  }

  #show(live: LiveTree | undefined): void {
    this.#shown = live && this.#browsers.get(live)
    this.#changed()
  }

  /** By the time a decision is worth saving, the conversation has often moved on, or been resumed. */
  async #saveLatest(): Promise<void> {
    const [{ findDecision }, { saveAndSay }] = await Promise.all([
      import('./record/find.ts'),
      import('./record/save.ts'),
    ])
    try {
      this.tell(saveAndSay(findDecision(undefined, this.#session.where.cwd, () => {})))
    } catch (error) {
      this.tell((error as Error).message)
    }
  }

  #showBefore(live: LiveTree): void {
    const { trees } = this.#session
    const others = this.#others()
    this.#show(others.findLast(other => trees.indexOf(other) < trees.indexOf(live)) ?? others.at(-1) ?? live)
  }

  #others(): LiveTree[] {
    const { trees, latest } = this.#session
    const worthShowing = trees.filter(live => live === latest || Object.keys(live.tree.choices).length > 0)
    return worthShowing.filter(live => live !== this.#shown?.live)
  }

  #changed(): void {
    const { onChange } = this.#frontend
    const paths = Object.values(this.#shown?.tree.findings ?? {}).flatMap(({ files }) => files.map(({ path }) => path))
    for (const path of paths) if (!this.#cited.has(path)) this.#cited.set(path, watchPath(path, onChange))
    for (const [path, unwatch] of this.#cited) {
      if (paths.includes(path)) continue
      unwatch()
      this.#cited.delete(path)
    }
    onChange()
  }
}
