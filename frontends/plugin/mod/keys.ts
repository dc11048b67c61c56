import { type Block, leavesOf, type View } from '../../shared/view/blocks.ts'
import { helpBlocks } from '../../shared/view/help.ts'

// When a character is no hotkey of the pane, Claude Code types it into its prompt and moves the focus there.
// So every character gets a button, which is hidden if the view has no use for it.

/** Every character that can be a hotkey, except `?`, which is the help's, and `/`, which is left to start a command. */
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

// Claude Code keeps the focus as an index in the order of Tab, not on a control. When the view changes, that index could
// land on a field, which would swallow the hotkeys, or leave a field while the user types. So the hidden buttons are drawn
// first: each new button of the toolbar replaces a hidden one, and no field's index changes.

/** Where the focus rests while no control needs it: the first hidden button. */
export const idleFocus = `spare:${hotkeys[0]}`

/** -1 for a control that the view lacks. */
export function tabIndexOf(element: string, view: View): number {
  return [...spareKeys(view).map(key => `spare:${key}`), ...controlsOf(view).map(({ id }) => id)].indexOf(element)
}

/** Tab reaches the first hidden button and goes on to the first control; Shift-Tab reaches the last, and wraps round. */
export function skipHiddenButtons(element: string, view: View): string | undefined {
  if (!element.startsWith('spare:')) return element
  return controlsOf(view).at(element === `spare:${spareKeys(view).at(-1)}` ? -1 : 0)?.id
}

/** A space or a letter outside ASCII cannot be a hotkey. */
export function isTextWithoutHotkey({ key, ctrl, meta }: { key: string; ctrl?: true; meta?: true }): boolean {
  return !ctrl && !meta && (key === 'space' || /[^ -~]/.test(key))
}
