import { randomUUID } from 'node:crypto'
import { isAlive, thisProcess } from '../store/owner.ts'
import type { Answer } from '../tree/events.ts'
import { isBeingSent } from '../tree/tree.ts'
import type { Work } from './work.ts'

/** A plugin that is alive claims an answer within a poll or two. */
const claimMs = 5000

/**
 * Logs a confirmed answer for the one plugin that listens on this tree, which may be this process.
 * Where none takes it, it goes to the clipboard. The log's order decides between the two, so it is never both.
 */
export async function confirm(
  work: Work,
  draft: Omit<Answer, 'id'>,
  copy: (text: string) => Promise<boolean>,
): Promise<void> {
  work.poll()
  const answer = { ...draft, id: randomUUID() }
  const { listener } = work.tree
  if (listener && isAlive(listener)) {
    work.record({ type: 'confirmed', answer, to: listener })
    const timer = setTimeout(() => work.record({ type: 'handed', id: answer.id, state: 'withdrawn' }), claimMs)
    await work.until(tree => tree.answer?.id !== answer.id || !isBeingSent(tree))
    clearTimeout(timer)
    if (work.tree.answer?.id !== answer.id || work.tree.answer.state !== 'withdrawn') return
  }
  await handOverHere(work, draft, 'copied', copy)
}

/** For the ways that leave the sending to the user: the clipboard, and Claude Code's prompt. */
export async function handOverHere(
  work: Work,
  draft: Omit<Answer, 'id'>,
  state: 'copied' | 'filled',
  put: (text: string) => Promise<boolean>,
): Promise<void> {
  work.poll()
  if (work.tree.closed || isBeingSent(work.tree)) return
  const isPut = await put(draft.text)
  const id = randomUUID()
  const why = state === 'copied' ? 'there is no plugin to take it, and no clipboard' : 'the prompt did not take it'
  work.log.append({ type: 'confirmed', answer: { ...draft, id } })
  work.record(isPut ? { type: 'handed', id, state } : { type: 'handed', id, state: 'failed', why })
}

/** The plugin's half: claims an answer addressed to this process, and sends it. `send` returns why it could not. */
export async function deliver(work: Work, send: (answer: Answer) => Promise<string | undefined>): Promise<void> {
  const { answer } = work.tree
  if (answer?.state !== 'waiting' || answer.to !== thisProcess) return
  const { id } = answer
  const claimed = work.log.append({ type: 'handed', id, state: 'claimed' }).answer
  if (claimed?.id !== id || claimed.state !== 'claimed') return
  const why = await send(answer).catch((error: Error) => error.message)
  work.record({ type: 'handed', id, state: why === undefined ? 'delivered' : 'failed', why })
}
