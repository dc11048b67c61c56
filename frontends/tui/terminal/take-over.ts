import type { Display } from './display.ts'

// The alternate screen, mouse reports and marked pastes. Without wrapping, a character that the terminal
// draws wider than Ink measured it cannot push the rows below out of place.
const enterModes = '\x1b[?1049h\x1b[?1000h\x1b[?1006h\x1b[?2004h\x1b[?7l'
const leaveModes = '\x1b[0m\x1b[?7h\x1b[?2004l\x1b[?1006l\x1b[?1000l\x1b[?1049l\x1b[?25h'

function enter(): void {
  process.stdin.setRawMode(true)
  process.stdout.write(enterModes)
}

/** Raw mode ends first: a line typed as soon as the shell is back in sight would otherwise lose its Enter. */
function leave(): void {
  process.stdin.setRawMode(false)
  process.stdout.write(leaveModes)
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

/** Returns the function that gives the terminal back. A process that exits without calling it gives it back too. */
export function takeOverTerminal(display: Display, onSignal: (signal: NodeJS.Signals) => void): () => void {
  const { stdin, stdout } = process
  const hangUp = (): void => onSignal('SIGHUP')
  const listeners = Object.entries({
    // Not stdout's resize event, which stays silent when the size has changed and changed back.
    SIGWINCH: () => display.refresh(),
    SIGTSTP: suspend,
    SIGINT: onSignal,
    SIGTERM: onSignal,
    SIGHUP: onSignal,
    SIGQUIT: onSignal,
    // Node prints an uncaught exception after this, so it lands on the screen that stays.
    exit: giveBack,
  })

  function giveBack(): void {
    for (const [event, listener] of listeners) process.off(event, listener)
    display.destroy()
    leave()
  }

  for (const [event, listener] of listeners) process.on(event, listener)
  // These stay: a terminal that has gone fails the writes that restore it too.
  stdin.on('end', hangUp).on('error', hangUp)
  stdout.on('error', hangUp)
  enter()
  return giveBack
}
