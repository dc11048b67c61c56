import { Writable } from 'node:stream'
import type { RenderOptions } from 'ink'

export type Point = { x: number; y: number }

const moveTo = ({ x, y }: Point): string => `\x1b[${y + 1};${x + 1}H`

/**
 * The stdout that Ink is given. On the terminal itself, Ink 6 would erase the user's scrollback with every full-height
 * frame, and draw nothing where CI is set. In its debug mode it writes whole frames, and this paints their new rows.
 */
export class Display extends Writable {
  readonly inkOptions: RenderOptions = {
    stdout: this as Writable as NodeJS.WriteStream,
    debug: true,
    patchConsole: false,
    isScreenReaderEnabled: false,
  }
  readonly #terminal: NodeJS.WriteStream
  #frame: string[] = []
  #painted: string[] = []
  #cursor: Point | undefined
  #paintedCursor = ''

  constructor(terminal: NodeJS.WriteStream) {
    super({ decodeStrings: false })
    this.#terminal = terminal
  }

  get columns(): number {
    return this.#terminal.columns || 80
  }

  get rows(): number {
    return this.#terminal.rows || 24
  }

  override _write(frame: string, _encoding: string, done: () => void): void {
    // Ink writes an empty string to wait for the stream.
    if (frame !== '') this.#frame = frame.split('\n')
    this.#paintSoon()
    done()
  }

  /** Ink's `useCursor` does nothing in debug mode. */
  placeCursor(at: Point | undefined): void {
    this.#cursor = at
    this.#paintSoon()
  }

  /** For when the terminal may have changed its size, or lost what was on it. */
  refresh(): void {
    this.#painted = []
    this.emit('resize')
  }

  /** After the layout effects of this frame, which may scroll it or move the cursor. */
  #paintSoon(): void {
    queueMicrotask(() => this.#paint())
  }

  #paint(): void {
    const frame = this.#frame.slice(0, this.rows)
    const rows = frame.map((row, y) => (row === this.#painted[y] ? '' : `${moveTo({ x: 0, y })}\x1b[2K${row}`)).join('')
    const cursor = this.#cursor ? `${moveTo(this.#cursor)}\x1b[?25h` : ''
    if (this.destroyed || (rows === '' && cursor === this.#paintedCursor)) return
    // As one synchronised update, with the cursor hidden while it moves.
    this.#terminal.write(`\x1b[?2026h\x1b[?25l${rows}${cursor}\x1b[?2026l`)
    this.#painted = frame
    this.#paintedCursor = cursor
  }
}
