import { render } from 'ink'
import type { Conversation, Options } from '../../core/session.ts'
import { App } from './app.tsx'
import { Follower } from './follower.ts'
import { Display } from './terminal/display.ts'
import { takeOverTerminal } from './terminal/take-over.ts'

export type Exit = 'quit' | 'demo' | NodeJS.Signals

/** Resolves once the terminal is restored and the forks are gone. */
export async function runTui(cwd: string, options: Options, conversation: Conversation | undefined): Promise<Exit> {
  const display = new Display(process.stdout)
  let signal: NodeJS.Signals | undefined
  const giveBack = takeOverTerminal(display, received => {
    signal = received
    ink.unmount()
  })
  const follower = new Follower(cwd, options, conversation)

  const flushSync = (): void => ink.rerender(<App follower={follower} flushSync={flushSync} />)
  const ink = render(<App follower={follower} flushSync={flushSync} />, display.inkOptions)
  const chosen = (await ink.waitUntilExit()) as Exit

  giveBack()
  await follower.close()
  return signal ?? chosen
}
