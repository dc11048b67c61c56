import { isDeepStrictEqual } from 'node:util'
import { createElement } from 'react'
import {
  type Conversation,
  findConversation,
  listConversations,
  type Options,
  UserError,
} from '../../../core/session.ts'
import { bodyColumns, bodyRows } from './frame.tsx'
import type { Header, Page } from './page.ts'
import { appButtons, helpPage, pickerPage, welcomePage } from './pages.ts'
import { Screen, type Send } from './screen.tsx'
import { type Terminal, takeTerminal } from './terminal.ts'
import { type Watch, watch } from './watch.ts'

export type Exit = 'quit' | 'demo' | NodeJS.Signals

const searchMs = 1000

/** Joins the terminal to one conversation at a time. */
export class App {
  /** Resolves once the terminal is restored and the forks are gone. */
  readonly ended: Promise<Exit>
  readonly #cwd: string
  readonly #options: Options
  readonly #terminal: Terminal
  readonly #closing: Promise<void>[] = []
  #resolve: ((exit: Promise<Exit>) => void) | undefined
  #watch: Watch | undefined
  #overlay: Page | undefined
  #problem = ''
  #search: NodeJS.Timeout | undefined
  #due: NodeJS.Immediate | undefined
  #drawn: { header: Header; page: Page } | undefined

  constructor(cwd: string, options: Options, conversation: Conversation | undefined) {
    this.#cwd = cwd
    this.#options = options
    this.ended = new Promise(resolve => {
      this.#resolve = resolve
    })
    this.#terminal = takeTerminal({ onResize: () => this.#draw(), onSignal: signal => this.#end(signal) })
    if (conversation) this.#open(conversation)
    else this.#openLatest()
    this.#draw()
  }

  #openLatest(): void {
    this.#trying(() => this.#open(findConversation(this.#cwd)))
    if (!this.#watch) this.#search = setTimeout(() => this.#openLatest(), searchMs)
    this.#refresh()
  }

  #open(conversation: Conversation): void {
    clearTimeout(this.#search)
    if (this.#watch) this.#closing.push(this.#watch.close())
    this.#watch = watch(conversation, this.#options, () => this.#refresh())
  }

  #trying(read: () => void): void {
    try {
      read()
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      this.#problem = error.message
      this.#watch?.controller.tell(error.message)
    }
  }

  #send(...[action, tree]: Parameters<Send>): void {
    const current = this.#watch?.conversation.session
    const wasHelp = this.#overlay === helpPage
    this.#overlay = undefined
    switch (action.type) {
      case 'quit':
      case 'demo':
        this.#end(action.type)
        break
      case 'dismiss':
        break
      case 'help':
        if (!wasHelp) this.#overlay = helpPage
        break
      case 'conversations':
        this.#trying(() => {
          this.#overlay = pickerPage(listConversations(this.#cwd), current, Date.now())
        })
        break
      case 'switch':
        if (action.session === current) this.#watch?.showLatest()
        else this.#trying(() => this.#open(findConversation(this.#cwd, action.session)))
        break
      default:
        void this.#watch?.controller.act(action, tree)
    }
  }

  #view(): { header: Header; page: Page } {
    const size = this.#terminal.display.size()
    const header = {
      title: this.#watch?.conversation.title ?? '',
      banner: process.env.DTREE_BANNER,
      buttons: appButtons,
    }
    const page = this.#overlay ?? this.#watch?.controller.view(bodyColumns(size.columns), bodyRows(size, header))
    return { header, page: page ?? welcomePage(this.#problem) }
  }

  /** Draws once for a burst of changes, and not at all if none of them shows. */
  #refresh(): void {
    clearImmediate(this.#due)
    this.#due = setImmediate(() => {
      const view = this.#view()
      if (!isDeepStrictEqual(view, this.#drawn)) this.#draw(view)
    })
  }

  #draw(view = this.#view()): void {
    if (!this.#resolve) return
    this.#drawn = view
    const handlers = { send: this.#send.bind(this), redraw: () => this.#draw() }
    this.#terminal.display.show(createElement(Screen, { ...view, ...handlers, terminal: this.#terminal }))
  }

  #end(exit: Exit): void {
    const resolve = this.#resolve
    if (!resolve) return
    this.#resolve = undefined
    clearTimeout(this.#search)
    resolve(Promise.all([...this.#closing, this.#watch?.close()]).then(() => exit))
    this.#terminal.release()
  }
}
