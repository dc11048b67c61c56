import { type Block, leavesOf, type View } from '../../shared/view/blocks.ts'
import { helpBlocks } from '../../shared/view/help.ts'

// Claude Code gives a character that is no hotkey of the pane to its prompt, and the keys with it.
// So every character gets a button, out of sight if the view has none for it.

/** All that Claude Code takes for a hotkey, but for the help's, and for `/`, which is left to start a command. */
const hotkeys = [...'abcdefghijklmnopqrstuvwxyz0123456789!"#$%&\'()*+,-.:;<=>@[\\]^_`{|}~']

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
    if (block.kind === 'input') return [{ id: `enter:${block.id}`, key: block.key }]
    return block.kind === 'buttons' ? block.buttons : []
  }
  return [...toolbar, ...leavesOf(blocks).flatMap(inBlock)]
}

/** Whether the view still has the control that is drawn under this key. */
export function hasControl(view: View, element: string): boolean {
  return controlsOf(view).some(({ id }) => id === element.replace(/^input:/, 'enter:'))
}

export function spareKeys(view: View): string[] {
  const taken = controlsOf(view).map(({ key }) => key)
  return hotkeys.filter(key => !taken.includes(key))
}

/** Tab would stop on the unseen buttons too. They come last, after the help's, so the first is met going forward. */
export function pastSpareKeys(element: string, given: View, isHelping: boolean): string {
  if (!element.startsWith('spare:')) return element
  const view = isHelping ? helpView : given
  return (element === `spare:${spareKeys(view)[0]}` && controlsOf(view)[0]?.id) || 'help'
}

/** A space or a letter outside ASCII cannot be a hotkey. */
export function isTextWithoutHotkey({ key, ctrl, meta }: { key: string; ctrl?: true; meta?: true }): boolean {
  return !ctrl && !meta && (key === 'space' || /[^ -~]/.test(key))
}
