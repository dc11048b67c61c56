import type { Action } from '../../shared/actions.ts'
import { type Block, type Button, type Span, type Tone, type View, withinLimit } from '../../shared/view/blocks.ts'
import type { Element, Elements } from './host.ts'
import { helpView, spareKeys } from './keys.ts'

export type Handlers = {
  press: (action: Action) => void
  help: (isShown: boolean) => void
  enterInput: (id: string) => void
  submit: (action: Action) => void
}

/** With few rows, everything scrolls and the hint is left out. */
export type PaneLayout = { hasRoom: boolean; hint: Span; columns: number; isHelping: boolean }

/** Theme keys, so that the pane follows the user's theme. */
const colours: Partial<Record<Tone, string>> = {
  good: 'success',
  warn: 'warning',
  bad: 'error',
  accent: 'suggestion',
  code: 'merged',
}

/**
 * Claude Code draws 100,000 characters and 20,000 elements at most, and drops the rest in silence, buttons too.
 * The body stays well within both, as each span also counts for its elements.
 */
const budget = { body: 80_000, perSpan: 25 }
const overBudget: Span = { text: 'The rest is too long for the pane. Run dtree in a terminal to see it.', tone: 'warn' }

export function draw(
  { Box, Text, Button, Input }: Elements,
  given: View,
  handlers: Handlers,
  layout: PaneLayout,
): Element {
  const view = layout.isHelping ? helpView : given
  let left = budget.body
  const styled = ({ text, tone }: Span): Element =>
    Text({ children: text, color: colours[tone], bold: tone === 'strong', dimColor: tone === 'dim' })
  const sentence = (spans: Span[]): Element => Text({ children: spans.flatMap(withinLimit).map(styled) })
  const column = (blocks: Block[], columns: number, props = {}): Element =>
    Box({ flexDirection: 'column', children: blocks.flatMap(block => drawBlock(block, columns) ?? []), ...props })
  const after = (lead: Span | undefined, body: Element): Element =>
    lead
      ? Box({
          children: [
            Box({ flexShrink: 0, children: styled(lead) }),
            Box({ flexGrow: 1, flexShrink: 1, children: body }),
          ],
        })
      : body

  const keyed = (id: string, hotkey: string, label: string, onPress: () => void): Element =>
    Button({ key: id, label, hotkey, plain: true, onPress })
  const drawButton = ({ id, label, key, action }: Button): Element =>
    key
      ? keyed(id, key, label, () => handlers.press({ type: 'key', key, seen: action }))
      : Button({ key: id, label, onPress: () => handlers.press(action) })
  const line = (buttons: Button[], spans: Span[] = []): Element =>
    Box({
      flexWrap: 'wrap',
      columnGap: 2,
      children: [...buttons.map(drawButton), ...(spans.length > 0 ? [sentence(spans)] : [])],
    })

  function drawBlock(block: Block, columns: number): Element {
    switch (block.kind) {
      case 'gap':
        return Text({ children: ' ' })
      case 'text':
        for (const { text } of block.spans.flatMap(withinLimit)) left -= text.length + budget.perSpan
        return left < 0 ? undefined : after(block.lead, sentence(block.spans))
      case 'buttons':
        return after(block.lead, line(block.buttons, block.spans))
      case 'row': {
        const { cells, widths = [] } = block
        const left = widths.reduce((room, width) => room - width, columns - 2 * (cells.length - 1))
        const share = Math.max(1, Math.floor(left / Math.max(1, cells.length - widths.length)))
        const drawCell = (cell: Block[], at: number): Element =>
          column(cell, widths[at] ?? share, { width: widths[at] ?? share, flexShrink: 0 })
        return Box({ columnGap: 2, children: cells.map(drawCell) })
      }
      case 'box': {
        const frame = block.border && { borderStyle: 'round', borderColor: colours[block.border], paddingX: 1 }
        return column(block.blocks, frame ? columns - 4 : columns, { key: `box:${block.id}`, ...frame })
      }
      case 'input': {
        const { id, key, label, placeholder, value } = block
        const enter = keyed(`enter:${id}`, key, label, () => handlers.enterInput(id))
        const onSubmit = (text: string): void => handlers.submit({ type: id, text })
        const field = Input({
          key: `input:${id}`,
          placeholder,
          value,
          submitLabel: id === 'ask' ? 'ask' : 'add',
          onSubmit,
        })
        return Box({
          columnGap: 2,
          children: [Box({ flexShrink: 0, children: enter }), Box({ flexGrow: 1, children: field })],
        })
      }
    }
  }

  const help = keyed('help', '?', layout.isHelping ? 'Close' : 'Help', () => handlers.help(!layout.isHelping))
  const hint = layout.hasRoom ? [sentence([layout.hint])] : []
  const pressSpare = (key: string): void =>
    layout.isHelping ? handlers.help(false) : handlers.press({ type: 'key', key })
  const children = [
    Box({
      display: 'none',
      children: spareKeys(view).map(key => keyed(`spare:${key}`, key, key, () => pressSpare(key))),
    }),
    ...(view.toolbar.length > 0 ? [line(view.toolbar)] : []),
    column(view.blocks, layout.columns, layout.hasRoom ? { overflowY: 'scroll' } : {}),
    ...(left < 0 ? [sentence([overBudget])] : []),
    ...(view.footer.length > 0 ? [sentence(view.footer)] : []),
    Box({ columnGap: 2, children: [Box({ flexShrink: 0, children: help }), ...hint] }),
  ]
  return Box({ flexDirection: 'column', children })
}
