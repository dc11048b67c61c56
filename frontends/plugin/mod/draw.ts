import type { Action } from '../../shared/actions.ts'
import type { Block, Button, Span, Tone, View } from '../../shared/view/blocks.ts'
import type { Element, Elements } from './host.ts'

export type Handlers = {
  press: (action: Action) => void
  enterInput: (id: string) => void
  submit: (action: Action) => void
}

/** With few rows, everything scrolls and the hint is left out. */
export type Seat = { hasRoom: boolean; hint: Span }

/** Theme keys, so that the pane follows the user's theme. */
const colours: Partial<Record<Tone, string>> = { good: 'success', warn: 'warning', bad: 'error', accent: 'suggestion' }

export function draw({ Box, Text, Button, Input }: Elements, view: View, handlers: Handlers, seat: Seat): Element {
  const styled = ({ text, tone }: Span): Element =>
    Text({ children: text, color: colours[tone], bold: tone === 'strong', dimColor: tone === 'dim' })
  const sentence = (spans: Span[]): Element => Text({ children: spans.map(styled) })
  const column = (blocks: Block[], props = {}): Element =>
    Box({ flexDirection: 'column', children: blocks.map(drawBlock), ...props })
  const after = (lead: Span | undefined, body: Element): Element =>
    lead
      ? Box({
          children: [
            Box({ flexShrink: 0, children: styled(lead) }),
            Box({ flexGrow: 1, flexShrink: 1, children: body }),
          ],
        })
      : body

  const drawButton = ({ id, label, key, action }: Button): Element =>
    Button({ key: id, label, onPress: () => handlers.press(action), ...(key && { hotkey: key, plain: true }) })
  const line = (buttons: Button[], spans: Span[] = []): Element =>
    Box({
      flexWrap: 'wrap',
      columnGap: 2,
      children: [...buttons.map(drawButton), ...(spans.length > 0 ? [sentence(spans)] : [])],
    })

  function drawBlock(block: Block): Element {
    switch (block.kind) {
      case 'gap':
        return Text({ children: ' ' })
      case 'text':
        return after(block.lead, sentence(block.spans))
      case 'buttons':
        return after(block.lead, line(block.buttons, block.spans))
      case 'row':
        return Box({
          children: block.cells.map(cell =>
            column(cell, { width: `${Math.floor(100 / block.cells.length)}%`, paddingRight: 1 }),
          ),
        })
      case 'box':
        return column(block.blocks, {
          key: `box:${block.id}`,
          borderStyle: block.isPicked ? 'bold' : 'round',
          borderColor: colours[block.tone] ?? 'inactive',
          paddingX: 1,
        })
      case 'input': {
        const { id, key, label, placeholder, value } = block
        const enter = Button({
          key: `enter:${id}`,
          label,
          hotkey: key,
          plain: true,
          onPress: () => handlers.enterInput(id),
        })
        const onSubmit = (text: string): void => handlers.submit({ type: id, text })
        const field = Input({ key: `input:${id}`, placeholder, value, submitLabel: 'add', onSubmit })
        return Box({
          columnGap: 2,
          children: [Box({ flexShrink: 0, children: enter }), Box({ flexGrow: 1, children: field })],
        })
      }
    }
  }

  const footer = [view.footer, seat.hasRoom ? [seat.hint] : []].filter(spans => spans.length > 0).map(sentence)
  const toolbar = view.toolbar.length > 0 ? [line(view.toolbar)] : []
  const body = column(view.blocks, seat.hasRoom ? { overflowY: 'scroll' } : {})
  return Box({ flexDirection: 'column', children: [...toolbar, body, ...footer] })
}
