import type { Call, Usage } from '../tree/events.ts'

/** What a fork tells of itself while it runs. */
export type ForkEvent =
  /** The model has begun to reply, so the conversation's prefix is now in its cache. */
  | { type: 'cached' }
  | { type: 'called'; call: Call }
  /** This fork's own total so far. */
  | { type: 'spent'; usage: Usage }
  /** Something that the user should read beside the report. */
  | { type: 'noted'; note: string }
  /** A valid reply is in. This comes before its cost, so that the spending cap does not throw away what is paid for. */
  | { type: 'replied' }

/** Work that yields events and returns a result, or throws an Ended. Nothing starts until it is iterated. */
export type Progress<Result> = AsyncGenerator<ForkEvent, Result>
