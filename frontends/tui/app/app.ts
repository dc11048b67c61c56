import type { Options } from '../../../core/engine/options.ts'
import { UserError } from '../../../core/errors.ts'
import { type Conversation, findConversation, listConversations } from '../../../core/transcript/locate.ts'
import { bodyColumns, type Frame } from './frame.ts'
import type { Page } from './page.ts'
import { appButtons, helpPage, pickerPage, welcomePage } from './pages.ts'
import { Screen, type Send } from './screen.ts'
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
  readonly #screen = new Screen((action, tree) => this.#send(action, tree))
  readonly #closing: Promise<void>[] = []
  #resolve: ((exit: Promise<Exit>) => void) | undefined
  #watch: Watch | undefined
  #overlay: Page | undefined
  #problem = ''
  #search: NodeJS.Timeout | undefined
  #due: NodeJS.Immediate | undefined

  constructor(cwd: string, options: Options, conversation: Conversation | undefined) {
    this.#cwd = cwd
    this.#options = options
    this.ended = new Promise(resolve => {
      this.#resolve = resolve
    })
    this.#terminal = takeTerminal({
      onInput: input => {
        if (!this.#resolve) return
        this.#screen.handle(input)
        // At once, because the next key may have been typed ahead for the screen that this one leads to.
        this.#compose()
        this.#redraw()
      },
      onStale: () => this.#redraw(),
      onSignal: signal => this.#end(signal),
    })
    if (conversation) this.#open(conversation)
    else this.#openLatest()
    this.#paint()
  }

  #openLatest(): void {
    this.#trying(() => this.#open(findConversation(this.#cwd)))
    if (!this.#watch) this.#search = setTimeout(() => this.#openLatest(), searchMs)
    this.#redraw()
  }

  #open(conversation: Conversation): void {
    clearTimeout(this.#search)
    if (this.#watch) this.#closing.push(this.#watch.close())
    this.#watch = watch(conversation, this.#cwd, this.#options, () => this.#redraw())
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

  #compose(): Frame {
    const size = this.#terminal.size()
    const page = this.#overlay ?? this.#watch?.controller.view(bodyColumns(size.columns)) ?? welcomePage(this.#problem)
    const title = this.#watch?.conversation.title ?? ''
    return this.#screen.compose({ title, banner: process.env.DTREE_BANNER, buttons: appButtons }, page, size)
  }

  #redraw(): void {
    this.#due ??= setImmediate(() => this.#paint())
  }

  #paint(): void {
    clearImmediate(this.#due)
    this.#due = undefined
    if (this.#resolve) this.#terminal.paint(this.#compose())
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
