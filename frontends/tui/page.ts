import type { Action } from '../shared/actions.ts'
import type { Block, Button, Span, View } from '../shared/view/blocks.ts'

/** What the terminal app can do beyond the actions of core. */
export type AppAction =
  { type: 'help' | 'conversations' | 'dismiss' | 'demo' | 'quit' } | { type: 'switch'; session: string }

export type PageButton = Omit<Button, 'action'> & {
  action: Action | AppAction | { type: 'submit' } | { type: 'cancel' }
}
export type InputBlock = Extract<Block, { kind: 'input' }>
export type PageBlock = Block | { kind: 'buttons'; lead?: Span; buttons: PageButton[]; spans?: Span[] }

/** Core's view, or one of the app's own screens. */
export type Page = Omit<View, 'toolbar' | 'blocks'> & {
  toolbar: PageButton[]
  blocks: PageBlock[]
  /** The arrows move between its buttons. */
  isList?: boolean
}

/** What stands above every page. */
export type Header = { title: string; banner?: string; buttons: PageButton[] }

/** A button or a field, and the box that holds it. */
export type Control = (PageButton | InputBlock) & { box?: string }

export function controlsIn(blocks: PageBlock[], box?: string): Control[] {
  return blocks.flatMap((block): Control[] => {
    if (block.kind === 'buttons') return block.buttons.map(button => ({ ...button, box }))
    if (block.kind === 'input') return [{ ...block, box }]
    if (block.kind === 'box') return controlsIn(block.blocks, block.id)
    return block.kind === 'row' ? controlsIn(block.cells.flat(), box) : []
  })
}
