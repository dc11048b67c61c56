import type { Answer, Where } from '../../../core/session.ts'
import { text, type View } from '../../shared/view/blocks.ts'
import { type EngineCalls, type ModCalls, quietly, type Size, type Turns } from '../protocol.ts'
import type { Handlers } from './draw.ts'
import { startEngine } from './engine.ts'
import type { Host } from './host.ts'
import { numberOf, restingPlace } from './keys.ts'
import { hostModels } from './models.ts'
import { parentRules } from './rules.ts'
import { login } from './withheld.ts'

export type PluginOptions = { gateModel?: string; autoOpen?: boolean }

/** The host trims the sizes to what the terminal can spare. */
export const paneRequest = { id: 'decision-tree', title: 'Decision tree', rows: 40, columns: 100 }

/** By then, a view that was asked for is on screen. */
const drawnMs = 50

export type Pane = {
  view: View
  size: Size
  /** The help is shown in place of the view. */
  isHelping: boolean
  /** The key of the control that has the focus. */
  ring?: string
  terminal: { isFullscreen: boolean; rows: number }
  scrollTo?: 'start' | { key: string }
  /** Call after each drawing: only what has been drawn can be scrolled to. */
  drawn: () => void
  /** The AskUserQuestion that Claude waits on. It has its `id` once the engine has taken it. `wake` ends its wait for a pane. */
  question?: { id?: string; wake?: () => void; answer: (answers: NonNullable<Answer['byQuestion']>) => void }
  /** It waits on the pane, and not in Claude Code's own dialog. */
  isAsking: boolean
  /** Calls the engine, which is started on first need. A failure is shown in the pane, and gives undefined. */
  call: <T>(use: (engine: EngineCalls, where: Where) => Promise<T>) => Promise<T | undefined>
  /** The same, but only if the engine is running already. */
  notify: (use: (engine: EngineCalls) => Promise<void>) => void
  /** A turn has started or ended. Returns its number. */
  turn: (isRunning: boolean) => number
  handlers: Handlers
}

const message = (content: string): View => ({ place: 'message', toolbar: [], blocks: [text(content)], footer: [] })

/** `$` is the one from session.start: it lasts as long as the mod, and Escape on a turn does not cut its calls. */
export function createPane($: Host, options: PluginOptions, isWaitMode: boolean): Pane {
  const { id } = paneRequest
  let engine: EngineCalls | undefined
  let hasFailed = false
  let turns: Turns = { started: 0, isRunning: false }

  function show(view: View, status: string | undefined): void {
    const before = pane.view
    pane.view = view
    $.ui.status(status)
    $.ui.invalidate('ui.render')
    if (pane.ring) keepFocus(pane.ring, before, view)
    pane.isHelping &&= view.place === before.place
    if (view.place !== before.place) pane.scrollTo = 'start'
    else if (view.reveal && view.reveal !== before.reveal) pane.scrollTo = { key: `box:${view.reveal}` }
  }

  function keepFocus(ring: string, before: View, view: View): void {
    if (ring === restingPlace) return
    const number = numberOf(ring, view)
    if (number < 0 || view.place !== before.place) focus(restingPlace)
    else if (number !== numberOf(ring, before)) $.clock.after(drawnMs, () => pane.ring === ring && focus(ring))
  }

  function focus(key: string): void {
    pane.ring = key
    quietly($.ui.focus({ requestId: id, key }))
  }

  function onGone(why: string): void {
    engine = undefined
    hasFailed = true
    show(
      message(`The dtree engine is not running: ${why}\nType /explain to start it again.`),
      'The dtree engine is not running: see /explain.',
    )
    if (pane.isAsking) quietly($.ui.close({ id }))
  }

  async function send({ text, byQuestion }: Answer): Promise<string | null> {
    if (byQuestion) {
      if (!pane.question) return 'Claude no longer waits on this question'
      pane.question.answer(byQuestion)
      await $.ui.close({ id })
      return null
    }
    const { drop } = await $.prompt.submit({ text, asUser: true })
    if (drop === undefined) quietly($.ui.close({ id }))
    return drop ?? null
  }

  async function offerPane(): Promise<boolean> {
    if (isWaitMode) return true
    if ((await $.ui.panes()).some(open => open.id === id && open.isPlaced)) return true
    if (options.autoOpen === false || !pane.terminal.isFullscreen) return false
    const { isPlaced } = await $.ui.open(paneRequest)
    // Left open, it would appear later, when the terminal is widened.
    if (!isPlaced) await $.ui.close({ id })
    return isPlaced
  }

  const calls: ModCalls = {
    ...hostModels($, options.gateModel || 'haiku'),
    parentRules: () => parentRules($),
    login: () => login($),
    show: async (view, status) => show(view, status ?? undefined),
    offerPane,
    closePane: async () => (pane.isAsking ? undefined : $.ui.close({ id })),
    send,
    async fill(text) {
      const { isFilled } = await $.prompt.fill({ text, mode: 'append' })
      // Closing the pane is what gives the keys back to the prompt.
      if (isFilled) await $.ui.close({ id })
      return isFilled
    },
    copy: async text => (await $.ui.copy({ text })).isCopied,
  }

  const pane: Pane = {
    view: message('Reading the conversation…'),
    size: { columns: 80 },
    isHelping: false,
    terminal: { isFullscreen: false, rows: 24 },
    drawn() {
      const to = pane.scrollTo
      pane.scrollTo = undefined
      if (to) $.clock.after(drawnMs, () => quietly($.ui.scroll({ in: id, to })))
    },
    isAsking: false,
    async call(use) {
      try {
        const where = {
          session: await $.session.id(),
          cwd: await $.session.root(),
          path: (await $.session.info()).transcriptPath,
        }
        if (!engine) {
          hasFailed = false
          engine = startEngine($, calls, options, onGone)
          quietly(engine.resize(pane.size))
          quietly(engine.turn(turns))
        }
        return await use(engine, where)
      } catch (error) {
        if (!hasFailed) show(message((error as Error).message), 'Something failed: see /explain.')
        return undefined
      }
    },
    notify: use => engine && quietly(use(engine)),
    turn(isRunning) {
      turns = { started: turns.started + Number(isRunning), isRunning }
      pane.notify(running => running.turn(turns))
      return turns.started
    },
    handlers: {
      press(action) {
        const { tree = null } = pane.view
        pane.notify(running => running.act(action, tree))
      },
      help(isShown) {
        if (pane.ring) focus(restingPlace)
        pane.isHelping = isShown
        pane.scrollTo = 'start'
        $.ui.invalidate('ui.render')
      },
      enterInput: input => focus(`input:${input}`),
      submit(action) {
        pane.handlers.press(action)
        // While the field has the focus, it takes the letters that are hotkeys.
        focus(restingPlace)
      },
    },
  }
  return pane
}
