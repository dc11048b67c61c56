import type { Run } from '../../../core/session.ts'
import type { Action } from '../actions.ts'
import { type Block, type Button, button, buttons, line, present, type Span, span } from './blocks.ts'
import type { ViewState } from './state.ts'
import { callSummary, doing, elapsed } from './words.ts'

export type Progress = { spans: Span[]; button: Button | undefined }

/** A run that is under way, with Stop, or one that failed, with why and Retry. Nothing for any other. */
export function progressOf(state: ViewState, run: Run | undefined, retry: Action): Progress | undefined {
  if (!run || run.state === 'done') return undefined
  const { tree, now, columns } = state
  const id = `${run.kind}:${run.key}`
  if (run.failure) {
    const tone = ['stopped', 'closed'].includes(run.failure.ending) ? 'dim' : 'bad'
    const again = tree.closed ? undefined : button(`retry:${id}`, 'Retry', retry)
    // The conclusion's line stands by itself, under no option that would say what failed.
    const subject = run.kind === 'conclude' ? 'Not concluded. ' : ''
    return { spans: [span(`✗ ${subject}${run.failure.message}`, tone)], button: again }
  }
  const call = run.calls.at(-1)
  const lastCall =
    call && `${call.refusal ? 'refused: ' : ''}${callSummary(call, tree.cwd, Math.max(12, columns - 44))}`
  return {
    spans: present(span(activity(run, now), 'accent'), lastCall && span(`  ${lastCall}`, 'dim')),
    button: button(`stop:${id}`, 'Stop', { type: 'stop', key: run.key }),
  }
}

function activity(run: Run, now: number): string {
  if (run.state === 'running') return `◐ ${run.kind === 'ask' ? 'Answering' : doing[run.kind]} ${elapsed(run, now)}`
  return run.kind === 'conclude' ? '◌ The conclusion follows the reports' : '◌ Waiting for its turn'
}

/** The same, as lines of their own. */
export function progress(state: ViewState, run: Run | undefined, retry: Action): Block[] {
  const shown = progressOf(state, run, retry)
  if (!shown) return []
  if (!shown.button) return [line(...shown.spans)]
  return run?.failure ? [line(...shown.spans), buttons([shown.button])] : [buttons([shown.button], ...shown.spans)]
}
