import {
  type Answer,
  composeAnswer,
  fitOf,
  type Key,
  parentOf,
  starIn,
  type Tree,
  unanswered,
} from '../../../core/session.ts'
import { type Block, button, buttons, gap, led, oneLine, present, span, text } from './blocks.ts'
import type { ViewState } from './state.ts'
import { optionName } from './words.ts'

export function draftAnswer({ tree, navigation, stale }: ViewState): Omit<Answer, 'id'> | undefined {
  return composeAnswer(tree, navigation.draft, Object.keys(stale))
}

/** The answer word for word, before it is sent. */
export function reviewBlocks(state: ViewState): Block[] {
  const { tree, navigation } = state
  const { draft } = navigation
  const answer = draftAnswer(state)
  if (!answer) {
    const open = unanswered(tree, draft).map(key =>
      buttons([button(`open:${key}`, oneLine(tree.choices[key]?.question ?? '', 70), { type: 'open', key }, key)]),
    )
    return [text('Every question needs an answer. Still open:', 'warn'), ...open]
  }
  const toggled = { ...navigation, draft: { ...draft, withFindings: !draft.withFindings } }
  const hasFindings = draftAnswer({ ...state, navigation: toggled })?.text !== answer.text
  const toggle = draft.withFindings ? 'Leave the findings out' : 'Put the findings in'
  return present<Block>(
    text('Your answer, as Claude will get it', 'strong'),
    ...answer.picks.flatMap(key => doubtsAbout(state, key)),
    !tree.closed && { kind: 'input', id: 'note', key: 'n', label: 'Note', placeholder: 'optional', value: draft.note },
    !tree.closed && hasFindings && buttons([button('findings', toggle, { type: 'toggle-findings' }, 'j')]),
    {
      kind: 'box',
      id: 'answer',
      border: 'accent',
      blocks: answer.text.split('\n').map(each => (each ? text(each) : gap)),
    },
  )
}

/** An option is picked in order to explore it, and stays picked whatever the fork then finds. */
function doubtsAbout({ tree }: ViewState, key: Key): Block[] {
  const star = starIn(tree, parentOf(key))
  const isOverruled = star?.by === 'conclusion' && star.key !== key
  const doubts = present(
    fitOf(tree, key)?.level === 'blocked' && `${optionName(tree, key, 30)} is blocked.`,
    isOverruled && !tree.choices[parentOf(key)]?.multiSelect && `The conclusion is ${optionName(tree, star.key, 30)}.`,
  )
  return present(doubts.length > 0 && led(span('! ', 'warn'), span(doubts.join(' '), 'warn')))
}

/** What became of the answer, or of the question. */
export function answerStatus({ answer, closed }: Tree): Block[] {
  const first = (said: string): string => oneLine(said, 70)
  if (answer?.state === 'delivered')
    return [led(span('✓ ', 'good'), span(`Sent to Claude: ${first(answer.text)}`, 'good'))]
  if (answer?.state === 'waiting' || answer?.state === 'claimed') return [text('◐ Sending your answer', 'accent')]
  const failure = answer?.state === 'failed' && text(`✗ Your answer was not sent: ${answer.why}.`, 'bad')
  if (closed?.askedAgain) return [text('Claude asked this again, and it goes on there.', 'dim')]
  if (closed)
    return present(
      failure,
      text(`This question is closed.${closed.reply ? ` You said: ${first(closed.reply)}` : ''}`, 'dim'),
    )
  if (answer?.state === 'copied') return [text('Your answer was copied, not sent: paste it into Claude Code.', 'warn')]
  if (answer?.state === 'filled') return [text('Your answer is in the prompt: edit it there, and press Enter.', 'warn')]
  return present(failure)
}
