import { findConversation, optionsSchema, Session, type Stage } from '../../../core/session.ts'

/**
 * Does the plugin's part for the TUI: it takes the confirmed answer, and gives it to Claude Code as the next message.
 * Returns the function that ends this.
 */
export function relayAnswer(stage: Stage, session: string): () => Promise<void> {
  // The store is found through this variable, and the demo's tree is in the scratch one.
  process.env.XDG_STATE_HOME = stage.env.XDG_STATE_HOME
  let sending: Promise<unknown> | undefined
  const send = async ({ text }: { text: string }): Promise<undefined> => {
    sending = stage.converse(text, session)
    await sending
  }
  const where = findConversation(stage.project, session, stage.env)
  const relay = new Session(where, { options: optionsSchema.parse({}), send })
  relay.find()
  return async () => {
    await Promise.allSettled([sending])
    await relay.close()
  }
}
