import { type DOMElement, measureElement } from 'ink'
import { createContext, type RefCallback, useContext } from 'react'
import type { Point } from '../terminal/display.ts'

export type Bounds = Point & { width: number; height: number }

/** What Ink has laid out, by name: each control under its id, `box:ID`, and the `caret` of a field. */
export type Elements = Map<string, DOMElement>

export const ElementsContext = createContext<Elements>(new Map())

/** A ref that lets the mouse, the cursor and scrolling find a Box. */
export function useNamed(name: string): RefCallback<DOMElement> {
  const elements = useContext(ElementsContext)
  return element => {
    if (element) elements.set(name, element)
    else elements.delete(name)
  }
}

/** Where an element is on the screen. Ink 6 measures only sizes. */
export function boundsOf(element: DOMElement | null | undefined): Bounds | undefined {
  if (!element?.yogaNode) return undefined
  const { x, y } = boundsOf(element.parentNode) ?? { x: 0, y: 0 }
  const { left, top } = element.yogaNode.getComputedLayout()
  return { x: x + left, y: y + top, ...measureElement(element) }
}

export function contains(bounds: Bounds | undefined, { x, y }: Point): boolean {
  return !!bounds && x >= bounds.x && x < bounds.x + bounds.width && y >= bounds.y && y < bounds.y + bounds.height
}
