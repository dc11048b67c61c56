import type { Conversation } from '../../core/session.ts'
import { gap, oneLine, span, text } from '../shared/view/blocks.ts'
import { helpBlocks } from '../shared/view/help.ts'
import { controlsIn, type InputBlock, type Page, type PageBlock, type PageButton } from './page.ts'

/** The shared view uses none of these keys. */
export const appButtons: PageButton[] = [
  { id: 'app:conversations', key: '/', label: 'Conversations', action: { type: 'conversations' } },
  { id: 'app:help', key: '?', label: 'Help', action: { type: 'help' } },
  { id: 'app:quit', key: 'q', label: 'Quit', action: { type: 'quit' } },
]

const dismiss: PageButton = { id: 'dismiss', key: 'Esc', label: 'Close', action: { type: 'dismiss' } }

export const helpPage: Page = {
  place: 'help',
  toolbar: [dismiss],
  blocks: helpBlocks({
    y: 'Confirm: the plugin sends it to Claude; without one it is copied',
    p: 'copy without sending',
    moving: {
      'Tab, Enter': 'Go to the next button (Shift-Tab: the one before); press it',
      '↑ ↓, mouse': 'Scroll, as do PgUp, PgDn, Home and End. Shift-drag selects.',
      Esc: 'Leave a field, a list or this help; otherwise go back',
      '/, q': 'Another conversation; quit. Both end the forks started here.',
    },
  }),
  footer: [span('The bottom line offers only what can be done now', 'dim')],
}

export function pickerPage(conversations: Conversation[], current: string | undefined, now: number): Page {
  const rows = conversations.map(({ session, title, modifiedAt }, index): PageBlock => {
    const key = index < 9 ? String(index + 1) : undefined
    return {
      kind: 'buttons',
      lead: span(
        `${session === current ? '●' : ' '} ${age(now - modifiedAt).padStart(8)}  ${session.slice(0, 8)}  `,
        'dim',
      ),
      buttons: [{ id: session, key, label: span(oneLine(title)).text, action: { type: 'switch', session } }],
    }
  })
  return {
    place: 'conversations',
    isList: true,
    toolbar: [dismiss],
    blocks: [
      text('Conversations in this directory', 'strong'),
      ...(rows.length > 0 ? rows : [text('None yet.', 'dim')]),
    ],
    footer: current ? [span('Going to another one ends the forks that were started here', 'dim')] : [],
  }
}

function age(ms: number): string {
  const minutes = Math.floor(ms / 60_000)
  if (minutes < 1) return 'just now'
  if (minutes < 60) return `${minutes}m ago`
  return minutes < 1440 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / 1440)}d ago`
}

export function welcomePage(problem: string): Page {
  return {
    place: 'welcome',
    toolbar: [{ id: 'demo', key: 'd', label: 'Try the demo', action: { type: 'demo' } }],
    blocks: [
      gap,
      text(problem),
      gap,
      text(
        'dtree opens a conversation as soon as one starts here, and lays out each question that Claude asks.',
        'dim',
      ),
      gap,
      text('The demo takes a minute and needs no account: it has a scratch repository and a scripted model.', 'dim'),
    ],
    footer: [],
  }
}

/** A field keeps the keyboard even when its question goes, or the rest of a sentence would be taken for hotkeys. */
export function whileTyping(page: Page, input: InputBlock, tree: string | undefined): Page {
  const cancel: PageButton = { id: 'cancel', key: 'Esc', label: 'Cancel', action: { type: 'cancel' } }
  if (page.tree === tree && controlsIn(page.blocks).some(({ id }) => id === input.id)) {
    return {
      ...page,
      toolbar: [
        { id: 'submit', key: 'Enter', label: input.id === 'ask' ? 'Ask' : 'Add', action: { type: 'submit' } },
        cancel,
      ],
    }
  }
  const blocks = [text('The conversation moved on while you typed. Esc shows where it is now.', 'warn'), input]
  return { place: 'overtaken', toolbar: [cancel], blocks, footer: [] }
}
