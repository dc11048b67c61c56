import { startInk } from './draw.tsx'
import { cursorIn, type Frame, type Size } from './frame.ts'
import { type Input, inputReader } from './input.ts'

export type TerminalEvents = {
  onInput: (input: Input) => void
  /** It was resized, or came back from the background. */
  onStale: () => void
  onSignal: (signal: NodeJS.Signals) => void
}

export type Terminal = { size: () => Size; paint: (frame: Frame) => void; release: () => void }

// The alternate screen, mouse reports and marked pastes. Without wrapping, a character that the terminal
// draws wider than we measured it cannot push the rows below out of place.
const enterModes = '\x1b[?1049h\x1b[?1000h\x1b[?1006h\x1b[?2004h\x1b[?7l'
const leaveModes = '\x1b[0m\x1b[?7h\x1b[?2004l\x1b[?1006l\x1b[?1000l\x1b[?1049l\x1b[?25h'

const moveTo = (row: number, column = 0): string => `\x1b[${row + 1};${column + 1}H`

/** Takes over the terminal, and gives it back however the process ends. */
export function takeTerminal({ onInput, onStale, onSignal }: TerminalEvents): Terminal {
  const { stdin, stdout } = process
  const draw = startInk()
  let painted: string[] = []
  const size = (): Size => ({ columns: stdout.columns || 80, rows: stdout.rows || 24 })

  function enter(): void {
    stdin.setRawMode(true)
    stdout.write(enterModes)
  }

  function leave(): void {
    stdout.write(leaveModes)
    stdin.setRawMode(false)
  }

  function repaint(): void {
    painted = []
    onStale()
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
    ['Ctrl-C', () => onSignal('SIGINT')],
    ['Ctrl-Z', suspend],
    ['Ctrl-L', repaint],
  ])
  const read = inputReader(input => ((input.type === 'key' && shortcuts.get(input.name)) || onInput)(input))
  const hangUp = (): void => onSignal('SIGHUP')
  const listeners: [NodeJS.EventEmitter, string, Parameters<NodeJS.EventEmitter['on']>[1]][] = [
    [stdin, 'data', read],
    [stdin, 'end', hangUp],
    // Not stdout's resize event, which stays silent when the size has changed and changed back.
    [process, 'SIGWINCH', repaint],
    [process, 'SIGTSTP', suspend],
    [process, 'SIGINT', onSignal],
    [process, 'SIGTERM', onSignal],
    [process, 'SIGHUP', onSignal],
    // Node prints an uncaught exception after this, so it lands on the screen that stays.
    [process, 'exit', leave],
  ]
  // These stay: a terminal that has gone fails the writes that restore it too.
  for (const stream of [stdin, stdout]) stream.on('error', hangUp)
  for (const [emitter, event, listener] of listeners) emitter.on(event, listener)
  stdin.setEncoding('utf8')
  enter()

  return {
    size,
    paint(frame) {
      const rows = draw(frame.lines, size().columns)
      const changes = rows.map((row, at) => (row === painted[at] ? '' : `${moveTo(at)}\x1b[2K${row}`))
      const cursor = cursorIn(frame)
      const showCursor = cursor ? `${moveTo(cursor.row, cursor.column)}\x1b[?25h` : ''
      painted = rows
      stdout.write(`\x1b[?2026h\x1b[?25l${changes.join('')}${showCursor}\x1b[?2026l`)
    },
    release() {
      for (const [emitter, event, listener] of listeners) emitter.off(event, listener)
      leave()
      stdin.pause()
    },
  }
}
