import type { Interface } from 'node:readline'
import { isDeepStrictEqual } from 'node:util'
import { useStdout } from 'ink'
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import type { Action } from '../shared/actions.ts'
import { whileTyping } from './app-pages.ts'
import { type Focus, FocusContext } from './components/controls.tsx'
import { Frame } from './components/frame.tsx'
import { useInputs } from './hooks/use-inputs.ts'
import { boundsOf, contains, type Elements, ElementsContext } from './hooks/use-named.ts'
import { useScroll } from './hooks/use-scroll.ts'
import type { Size } from './hooks/use-window-size.ts'
import { type AppAction, type Control, controlsIn, type Header, type InputBlock, type Page } from './page.ts'
import { Display, type Point } from './terminal/display.ts'
import { edit, openEditor } from './terminal/editor.ts'
import type { Input } from './terminal/input.ts'

export type ScreenProps = {
  header: Header
  page: Page
  size: Size
  send: (action: Action | AppAction, treeId: string | undefined) => void
  /** Renders at once, because the next key may have been typed ahead for what this one leads to. */
  flushSync: () => void
}

type Typing = { input: InputBlock; editor: Interface; tree: string | undefined }

const wheelRows = 3

/** What a terminal adds to a page: focus, typing and scrolling. */
export function Screen({ header, page: given, size, send, flushSync }: ScreenProps): ReactNode {
  const { stdout } = useStdout()
  const [elements] = useState<Elements>(() => new Map())
  const scroll = useScroll(elements)
  const [focused, setFocused] = useState<string>()
  const [typing, setTyping] = useState<Typing>()
  const lastPage = useRef(given)

  const page = typing ? whileTyping(given, typing.input, typing.tree) : given
  // The view gives a toolbar button and a field the same id.
  const toolbar = page.toolbar.map(button => ({ ...button, id: `toolbar:${button.id}` }))
  const body = controlsIn(page.blocks)
  const controls: Control[] = typing ? toolbar : [...header.buttons, ...body, ...toolbar]

  // Brings into sight what has just changed: a new screen, a new pick, or a message above the rest.
  useLayoutEffect(() => {
    const before = lastPage.current
    lastPage.current = page
    if (before.place !== page.place) {
      scroll.by(-Infinity)
      setFocused(page.isList ? body[0]?.id : undefined)
    } else if (page.reveal !== before.reveal) scroll.show(`box:${page.reveal}`)
    else if (startsWithNews(page, before)) scroll.by(-Infinity)
  })

  useLayoutEffect(() => {
    // In a field, where an input method shows what it composes. On a button, for terminals without reverse video.
    const at = boundsOf(elements.get(typing ? 'caret' : (focused ?? '')))
    const control = typing?.input ?? controls.find(({ id }) => id === focused)
    if (stdout instanceof Display) stdout.placeCursor(at && control && isUncovered(control, at) ? at : undefined)
  })

  useInputs(input => {
    const control = controls.find(each => isPressedBy(input, each))
    if (control) press(control)
    else if (input.type === 'wheel') scroll.by(input.by * wheelRows)
    else if (typing) {
      edit(typing.editor, input)
      setTyping({ ...typing })
    } else if (input.type === 'key') move(input.name)
  })

  function isPressedBy(input: Input, control: Control): boolean {
    if (input.type === 'key') return input.name === control.key
    return input.type === 'click' && contains(boundsOf(elements.get(control.id)), input) && isUncovered(control, input)
  }

  /** A control of the page can be scrolled behind the header or the toolbar. */
  function isUncovered({ id }: Control, at: Point): boolean {
    return !body.some(control => control.id === id) || contains(boundsOf(scroll.viewport.current), at)
  }

  function reveal({ id, box }: Control): void {
    if (body.some(control => control.id === id)) scroll.show(`box:${box}`, id)
  }

  function press(control: Control): void {
    if (control.id !== focused && !page.isList) setFocused(undefined)
    if (control.box || 'kind' in control) reveal(control)
    if ('kind' in control) setTyping({ input: control, editor: openEditor(control.value), tree: page.tree })
    else {
      const { action } = control
      setTyping(undefined)
      if (action.type === 'submit') {
        if (typing) send({ type: typing.input.id, text: typing.editor.line }, typing.tree)
      } else if (action.type !== 'cancel') send(action, page.tree)
    }
    flushSync()
  }

  function move(key: string): void {
    const screenful = Math.max(1, (scroll.overflow?.height ?? 0) - 1)
    const steps: Record<string, number> = { tab: 1, 'shift-tab': -1, ...(page.isList && { down: 1, up: -1 }) }
    const rows = { up: -1, down: 1, pageup: -screenful, pagedown: screenful, home: -Infinity, end: Infinity }[key]
    const wanted = key === 'Enter' ? focused : key === 'Esc' && !focused ? 'toolbar:back' : undefined
    const control = controls.find(({ id }) => id === wanted)
    if (control) press(control)
    else if (key === 'Esc') focus(undefined)
    else if (steps[key]) focus(neighbour(steps[key]))
    else if (rows) scroll.by(rows)
  }

  function focus(control: Control | undefined): void {
    setFocused(control?.id)
    if (control) reveal(control)
    flushSync()
  }

  /** With nothing in focus, Tab starts at the first control in sight below the header, and Shift-Tab at the last. */
  function neighbour(step: number): Control | undefined {
    const at = controls.findIndex(({ id }) => id === focused)
    if (at >= 0) return controls.at((at + step) % controls.length)
    if (step < 0) return controls.at(-1)
    // A scroll that was typed just before has not been laid out yet.
    flushSync()
    const isInSight = (control: Control): boolean => {
      const bounds = boundsOf(elements.get(control.id))
      return !!bounds && isUncovered(control, bounds)
    }
    return [...body, ...toolbar].find(isInSight) ?? controls[0]
  }

  return (
    <ElementsContext value={elements}>
      <FocusContext value={typing ? typingFocus(typing) : { id: focused }}>
        <Frame header={header} page={{ ...page, toolbar }} scroll={scroll} size={size} />
      </FocusContext>
    </ElementsContext>
  )
}

function typingFocus({ input, editor: { line, cursor } }: Typing): Focus {
  return { id: input.id, typed: { before: line.slice(0, cursor), after: line.slice(cursor) } }
}

function startsWithNews({ blocks: [first] }: Page, before: Page): boolean {
  return first?.kind === 'text' && !before.blocks.some(block => isDeepStrictEqual(block, first))
}
