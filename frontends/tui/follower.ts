import { type Conversation, findConversation, type Options, Session, UserError } from '../../core/session.ts'
import { Controller } from '../shared/controller.ts'

type Followed = { conversation: Conversation; session: Session; controller: Controller }

const searchMs = 1000

/** Keeps a controller on one of a directory's conversations at a time. It is a store for `useSyncExternalStore`. */
export class Follower {
  readonly cwd: string
  current: Followed | undefined
  /** Why there is no conversation to follow. */
  problem = ''
  /** Grows whenever the view may have changed. */
  version = 0
  readonly #options: Options
  readonly #closing: Promise<void>[] = []
  #search: NodeJS.Timeout | undefined
  #listener: (() => void) | undefined
  #pendingRender: NodeJS.Immediate | undefined

  /** Without a conversation, it takes the latest, or waits for the first. */
  constructor(cwd: string, options: Options, conversation: Conversation | undefined) {
    this.cwd = cwd
    this.#options = options
    if (conversation) this.#follow(conversation)
    else this.#followLatest()
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listener = listener
    return () => {
      this.#listener = undefined
    }
  }

  /** Shows the open question of that conversation, or else its last reply. */
  switchTo(session: string): void {
    if (session === this.current?.conversation.session) this.current.session.follow()
    else this.showingErrors(() => this.#follow(findConversation(this.cwd, session)))
  }

  /** Puts on the screen what `read` cannot find or read. */
  showingErrors(read: () => void): void {
    try {
      read()
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      this.current?.controller.tell(error.message)
      if (error.message !== this.problem) this.#changed()
      this.problem = error.message
    }
  }

  /** Resolves once the forks of every conversation that it followed are gone. */
  async close(): Promise<void> {
    this.#leave()
    await Promise.all(this.#closing)
  }

  #followLatest(): void {
    this.showingErrors(() => this.#follow(findConversation(this.cwd)))
    if (!this.current) this.#search = setTimeout(() => this.#followLatest(), searchMs)
  }

  #follow(conversation: Conversation): void {
    this.#leave()
    const session = new Session(conversation, { options: this.#options })
    const controller: Controller = new Controller(session, {
      onChange: () => this.#changed(),
      async copy(text) {
        const { isCopied, caveat } = await (await import('./clipboard.ts')).copyToClipboard(text)
        controller.tell(caveat)
        return isCopied
      },
    })
    this.current = { conversation, session, controller }
    session.follow()
    this.#changed()
  }

  #leave(): void {
    clearTimeout(this.#search)
    if (this.current) this.#closing.push(this.current.controller.close())
  }

  /** React hears once of a burst of changes. */
  #changed(): void {
    this.version++
    clearImmediate(this.#pendingRender)
    this.#pendingRender = setImmediate(() => this.#listener?.())
  }
}
