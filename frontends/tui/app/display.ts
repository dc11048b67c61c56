import { Writable } from 'node:stream'
import { render } from 'ink'
import type { ReactNode } from 'react'

export type Size = { columns: number; rows: number }
export type Point = { x: number; y: number }

export type Display = {
  size: () => Size
  /** Lays the app out before it returns, with every pending change of state. The terminal is painted just after. */
  show: (app: ReactNode) => void
  placeCursor: (at: Point | undefined) => void
  /** For when the terminal may have lost what was on it. */
  repaint: () => void
  close: () => void
}

const moveTo = ({ x, y }: Point): string => `\x1b[${y + 1};${x + 1}H`

/**
 * Ink on a full screen. Given the terminal itself, Ink 6 would erase the user's scrollback with every full-height frame,
 * and draw nothing where CI is set. In its debug mode it writes whole frames instead, and their new rows are painted.
 */
export function openDisplay(stdout: NodeJS.WriteStream): Display {
  let frame: string[] = []
  let painted: string[] = []
  let cursor: Point | undefined
  let due: NodeJS.Immediate | undefined
  const size = (): Size => ({ columns: stdout.columns || 80, rows: stdout.rows || 24 })

  function paint(): void {
    const rows = frame.map((row, y) => (row === painted[y] ? '' : `${moveTo({ x: 0, y })}\x1b[2K${row}`))
    // As one synchronised update, with the cursor hidden while it moves.
    stdout.write(`\x1b[?2026h\x1b[?25l${rows.join('')}${cursor ? `${moveTo(cursor)}\x1b[?25h` : ''}\x1b[?2026l`)
    painted = frame
  }

  function paintSoon(): void {
    clearImmediate(due)
    due = setImmediate(paint)
  }

  const frames = new Writable({
    decodeStrings: false,
    write(output: string, _encoding, done): void {
      frame = output.split('\n')
      paintSoon()
      done()
    },
  })
  const ink = render(null, {
    stdout: Object.defineProperty(frames, 'columns', { get: () => size().columns }) as NodeJS.WriteStream,
    debug: true,
    patchConsole: false,
    isScreenReaderEnabled: false,
  })
  // Left unhandled, so that an error in a component ends the process as any other exception does.
  void ink.waitUntilExit()

  return {
    size,
    show: ink.rerender,
    placeCursor(at) {
      cursor = at
      paintSoon()
    },
    repaint() {
      painted = []
      paintSoon()
    },
    close() {
      ink.unmount()
      clearImmediate(due)
    },
  }
}
