import type { Action } from '../../shared/actions.ts'
import { edit, type Field } from './field.ts'
import { composeFrame, controlAt, type Frame, type Scroll, type Size } from './frame.ts'
import type { Input } from './input.ts'
import { type AppAction, type Control, controlsIn, type Header, type InputBlock, type Page } from './page.ts'
import { whileTyping } from './pages.ts'

export type Send = (action: Action | AppAction, tree: string | undefined) => void

const wheelLines = 3

/** What a terminal adds to a page: scrolling, focus and typing. Input acts on the frame that was composed last. */
export class Screen {
  readonly #send: Send
  #page: Page | undefined
  #frame: Frame = { lines: [], top: 0, height: 0 }
  #controls: Control[] = []
  #scroll: Scroll = { top: 0 }
  #focus: string | undefined
  #typing: { input: InputBlock; field: Field; tree: string | undefined } | undefined

  constructor(send: Send) {
    this.#send = send
  }

  compose(header: Header, shown: Page, size: Size): Frame {
    const typing = this.#typing
    const page = typing ? whileTyping(shown, typing.input, typing.tree) : shown
    // Core gives a toolbar button and a field the same id.
    const toolbar = page.toolbar.map(button => ({ ...button, id: `toolbar:${button.id}` }))
    this.#follow(page)
    this.#page = page
    this.#controls = typing ? toolbar : [...header.buttons, ...controlsIn(page.blocks), ...toolbar]
    const focus = typing ? { id: typing.input.id, field: typing.field } : { id: this.#focus }
    this.#frame = composeFrame(header, { ...page, toolbar }, focus, this.#scroll, size)
    this.#scroll.top = this.#frame.top
    return this.#frame
  }

  handle(input: Input): void {
    const name = input.type === 'key' ? input.name : input.type === 'text' ? input.text : undefined
    const clicked = input.type === 'click' ? controlAt(this.#frame, input.column, input.row) : undefined
    const control = this.#controls.find(({ id, key }) => id === clicked || (name !== undefined && key === name))
    if (control) this.#press(control)
    else if (input.type === 'wheel') this.#scroll = { top: this.#frame.top + input.by * wheelLines }
    else if (this.#typing) this.#typing.field = edit(this.#typing.field, input)
    else if (name) this.#move(name)
  }

  /** Brings into sight what has just changed: a new screen, a new pick, or a message above the rest. */
  #follow(page: Page): void {
    const before = this.#page
    if (before?.place !== page.place) {
      this.#scroll = { top: 0 }
      this.#focus = page.isList ? controlsIn(page.blocks)[0]?.id : undefined
      return
    }
    const first = page.blocks[0]?.kind === 'text' && JSON.stringify(page.blocks[0])
    if (page.reveal !== before.reveal) this.#scroll.show = { box: page.reveal }
    else if (first && !before.blocks.some(block => JSON.stringify(block) === first)) this.#scroll = { top: 0 }
  }

  #press(control: Control): void {
    const typing = this.#typing
    const tree = this.#page?.tree
    if (control.id !== this.#focus && !this.#page?.isList) this.#focus = undefined
    if (control.box || 'kind' in control) this.#scroll.show = { box: control.box, control: control.id }
    if ('kind' in control) {
      this.#typing = { input: control, field: { before: control.value, after: '' }, tree }
      return
    }
    const { action } = control
    this.#typing = undefined
    if (action.type === 'submit') {
      if (typing) this.#send({ type: typing.input.id, text: typing.field.before + typing.field.after }, typing.tree)
    } else if (action.type !== 'cancel') this.#send(action, tree)
  }

  #move(key: string): void {
    const { top, height } = this.#frame
    const page = Math.max(1, height - 1)
    const steps = new Map(Object.entries({ Tab: 1, 'Shift-Tab': -1, ...(this.#page?.isList && { Down: 1, Up: -1 }) }))
    const lines = new Map(
      Object.entries({ Up: -1, Down: 1, PageUp: -page, PageDown: page, Home: -top, End: Number.POSITIVE_INFINITY }),
    )
    const [step, by] = [steps.get(key), lines.get(key)]
    const wanted = key === 'Enter' ? this.#focus : key === 'Esc' && !this.#focus ? 'toolbar:back' : undefined
    const control = this.#controls.find(({ id }) => id === wanted)
    if (control) this.#press(control)
    else if (key === 'Esc') this.#focus = undefined
    else if (step) this.#step(step)
    else if (by !== undefined) this.#scroll = { top: top + by }
  }

  /** With nothing in focus, Tab starts at the first control in sight below the header, and Shift-Tab at the last. */
  #step(by: number): void {
    const controls = this.#controls
    const at = controls.findIndex(({ id }) => id === this.#focus)
    const inSight = new Set(this.#frame.lines.slice(1).flatMap(line => line.map(({ control }) => control)))
    const start = by < 0 ? controls.at(-1) : (controls.find(({ id }) => inSight.has(id)) ?? controls[0])
    const next = at < 0 ? start : controls.at((at + by) % controls.length)
    this.#focus = next?.id
    this.#scroll.show = { box: next?.box, control: next?.id }
  }
}
