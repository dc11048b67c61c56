import { type Conversation, type Options, Session } from '../../../core/session.ts'
import { Controller } from '../../shared/controller.ts'

export type Watch = {
  conversation: Conversation
  controller: Controller
  /** Shows the open question, or else the last reply. */
  showLatest: () => void
  /** Resolves once its forks are gone. */
  close: () => Promise<void>
}

/** Keeps a controller on whatever one conversation waits on. */
export function watch(conversation: Conversation, options: Options, onChange: () => void): Watch {
  const session = new Session(conversation, { options })
  const controller: Controller = new Controller(session, { onChange, copy })

  async function copy(text: string): Promise<boolean> {
    const { isCopied, caveat } = await (await import('./clipboard.ts')).copyToClipboard(text)
    controller.tell(caveat)
    return isCopied
  }

  session.follow()
  return { conversation, controller, showLatest: () => session.follow(), close: () => controller.close() }
}
