import { EventEmitter } from 'node:events'
import { type Display, openDisplay } from './display.ts'
import { type Input, readInput } from './input.ts'

export type Inputs = EventEmitter<{ input: [Input] }>
export type Terminal = { display: Display; inputs: Inputs; release: () => void }
export type TerminalEvents = { onResize: () => void; onSignal: (signal: NodeJS.Signals) => void }

// The alternate screen, mouse reports and marked pastes. Without wrapping, a character that the terminal
// draws wider than Ink measured it cannot push the rows below out of place.
const enterModes = '\x1b[?1049h\x1b[?1000h\x1b[?1006h\x1b[?2004h\x1b[?7l'
const leaveModes = '\x1b[0m\x1b[?7h\x1b[?2004l\x1b[?1006l\x1b[?1000l\x1b[?1049l\x1b[?25h'

/** Takes over the terminal, and gives it back however the process ends. */
export function takeTerminal({ onResize, onSignal }: TerminalEvents): Terminal {
  const { stdin, stdout } = process
  const display = openDisplay(stdout)
  const inputs: Inputs = new EventEmitter()

  function enter(): void {
    stdin.setRawMode(true)
    stdout.write(enterModes)
  }

  /** Raw mode ends first: a line typed as soon as the shell is back in sight would otherwise lose its Enter. */
  function leave(): void {
    stdin.setRawMode(false)
    stdout.write(leaveModes)
  }

  function resize(): void {
    display.repaint()
    onResize()
  }

  /** Stops the whole job, as the terminal would have, so that no fork runs on unwatched. */
  function suspend(): void {
    leave()
    process.off('SIGTSTP', suspend)
    process.kill(0, 'SIGTSTP')
    process.on('SIGTSTP', suspend)
    enter()
    // Node reads the size only on this signal, which a job in the background does not get.
    process.kill(process.pid, 'SIGWINCH')
  }

  const shortcuts = new Map([
    ['ctrl-c', () => onSignal('SIGINT')],
    ['ctrl-z', suspend],
    ['ctrl-l', display.repaint],
  ])
  const hangUp = (): void => onSignal('SIGHUP')
  const listeners: [NodeJS.EventEmitter, string, Parameters<NodeJS.EventEmitter['on']>[1]][] = [
    [stdin, 'end', hangUp],
    // Not stdout's resize event, which stays silent when the size has changed and changed back.
    [process, 'SIGWINCH', resize],
    [process, 'SIGTSTP', suspend],
    [process, 'SIGINT', onSignal],
    [process, 'SIGTERM', onSignal],
    [process, 'SIGHUP', onSignal],
    [process, 'SIGQUIT', onSignal],
    // Node prints an uncaught exception after this, so it lands on the screen that stays.
    [process, 'exit', leave],
  ]
  // These stay: a terminal that has gone fails the writes that restore it too.
  for (const stream of [stdin, stdout]) stream.on('error', hangUp)
  for (const [emitter, event, listener] of listeners) emitter.on(event, listener)
  enter()
  readInput(stdin, input => {
    const shortcut = input.type === 'key' && shortcuts.get(input.name)
    if (shortcut) shortcut()
    else inputs.emit('input', input)
  })

  return {
    display,
    inputs,
    release() {
      for (const [emitter, event, listener] of listeners) emitter.off(event, listener)
      stdin.removeAllListeners('keypress').pause()
      display.close()
      leave()
    },
  }
}
