import { type Block, span, text, withLead } from './blocks.ts'

type Keys = Record<string, string>

const deciding: Keys = {
  'a to h, o': 'Pick an option; type your own. Nothing is sent.',
  'x, z, &': 'Explore the pick; all, then conclude; a picked set',
  'r, i, s': 'Conclude from the reports; analyse the pick; stop',
  '!, >': 'Say what matters; ask a follow-up on a report',
}

const looking: Keys = {
  '+, ], =': "Details; each report in turn; a report's diff",
  'v, m, l': "Compare; map the tree; the guard's verdicts",
  'u, t, <': 'Back; to the top; reopen a question after a rewind',
  '1 to 9, w': 'Another decision of this reply; earlier questions',
}

/** The keys that both front ends have, with what differs between them. It fits 80x24. */
export function helpBlocks(own: { y: string; p: string; moving: Keys }): Block[] {
  const answering = {
    y: own.y,
    'n, j, p': `Add a note; leave the findings out; ${own.p}`,
    'k, .': 'Continue a branch live; save the decision record',
  }
  const groups = { Deciding: deciding, Looking: looking, Answering: answering, Moving: own.moving }
  return Object.entries(groups).flatMap(([title, keys]) => [
    text(title, 'strong'),
    ...Object.entries(keys).map(([key, what]) => withLead(span(key.padEnd(12), 'accent'), span(what))),
  ])
}
