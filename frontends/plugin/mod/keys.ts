import { type Block, leavesOf, type View } from '../../shared/view/blocks.ts'
import { helpBlocks } from '../../shared/view/help.ts'

// Claude Code gives a character that is no hotkey of the pane to its prompt, and the keys with it.
// So every character gets a button, out of sight if the view has none for it.

/** All that Claude Code takes for a hotkey, but for the help's, and for `/`, which is left to start a command. */
const hotkeys = [...'~abcdefghijklmnopqrstuvwxyz0123456789!"#$%&\'()*+,-.:;<=>@[\\]^_`{|}']

export const helpView: View = {
  place: 'help',
  toolbar: [],
  blocks: helpBlocks({
    y: 'Confirm: send the answer to Claude',
    p: 'edit it in the prompt',
    moving: {
      'Tab, Enter': 'Go to the next button; press it. Arrows scroll.',
      'Esc, /': 'Give the keys back; start a command in the prompt',
    },
  }),
  footer: [],
}

/** A view's controls in the order of Tab, each by the key that it is drawn under. */
function controlsOf({ toolbar, blocks }: View): { id: string; key?: string }[] {
  const inBlock = (block: Block): { id: string; key?: string }[] => {
    if (block.kind === 'input') return [{ id: `enter:${block.id}`, key: block.key }, { id: `input:${block.id}` }]
    return block.kind === 'buttons' ? block.buttons : []
  }
  return [...toolbar, ...leavesOf(blocks).flatMap(inBlock), { id: 'help' }]
}

export function spareKeys(view: View): string[] {
  const taken = controlsOf(view).map(({ key }) => key)
  return hotkeys.filter(key => !taken.includes(key))
}

// Claude Code keeps the focus as a number, not on a control. In a new view it could stand on a field, which would take
// the hotkeys, or leave one in mid-sentence. So the unseen buttons are drawn first: a key that joins the toolbar leaves
// them, and no field's number changes.

/** Always the first button, and unseen. */
export const restingPlace = `spare:${hotkeys[0]}`

/** The number of a control in the order of Tab, or -1. */
export function numberOf(element: string, view: View): number {
  return [...spareKeys(view).map(key => `spare:${key}`), ...controlsOf(view).map(({ id }) => id)].indexOf(element)
}

/** Tab would stop on the unseen buttons too. Only Shift-Tab meets the last of them. */
export function pastSpareKeys(element: string, view: View): string | undefined {
  if (!element.startsWith('spare:')) return element
  return controlsOf(view).at(element === `spare:${spareKeys(view).at(-1)}` ? -1 : 0)?.id
}

/** A space or a letter outside ASCII cannot be a hotkey. */
export function isTextWithoutHotkey({ key, ctrl, meta }: { key: string; ctrl?: true; meta?: true }): boolean {
  return !ctrl && !meta && (key === 'space' || /[^ -~]/.test(key))
}
