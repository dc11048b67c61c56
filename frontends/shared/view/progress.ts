import { currentRun, isActive, type Key, type Run } from '../../../core/session.ts'
import type { Action } from '../actions.ts'
import { type Block, button, buttons, present, type Span, span, text } from './blocks.ts'
import type { ViewState } from './state.ts'
import { callSummary, doing, elapsed } from './words.ts'

/** A run that is under way, with Stop, or one that failed, with why and Retry. Nothing for any other. */
export function progress({ tree, now, columns }: ViewState, run: Run | undefined, retry: Action): Block[] {
  if (!run || run.state === 'done') return []
  const id = `${run.kind}:${run.key}`
  if (run.failure) {
    const tone = ['stopped', 'closed'].includes(run.failure.ending) ? 'dim' : 'bad'
    return present(text(`✗ ${run.failure.message}`, tone), !tree.closed && buttons([button(id, 'Retry', retry)]))
  }
  const call = run.calls.at(-1)
  const status = run.state === 'queued' ? '◌ Waiting for its turn' : `◐ ${doing[run.kind]} ${elapsed(run, now)}`
  return present(
    buttons([button(`stop:${id}`, 'Stop', { type: 'stop', key: run.key })], span(status, 'accent')),
    call && text(`${call.refusal ? 'refused: ' : ''}${callSummary(call, tree.cwd, Math.max(20, columns - 20))}`, 'dim'),
  )
}

/** A branch's state as a mark and a word, so that it reads without colour. */
export function stateMark({ tree, stale }: ViewState, key: Key): Span {
  const run = currentRun(tree, 'explore', key)
  if (isActive(run)) return run?.state === 'queued' ? span('◌ waiting', 'accent') : span('◐ exploring', 'accent')
  if (tree.findings[key]) return stale[key] ? span('! stale', 'warn') : span('✓ explored', 'good')
  return run?.failure ? span(`✗ ${run.failure.ending.replaceAll('-', ' ')}`, 'bad') : span('○ unexplored', 'dim')
}
