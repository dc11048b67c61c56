import type { Job } from '../../core/jobs/job.ts'
import type { Finding, NewEvent } from '../../core/tree/events.ts'
import type { Decision } from '../../core/tree/shapes.ts'

const option = (label: string): Decision['options'][number] => ({
  label,
  meaning: '',
  leadsTo: '',
  pros: [],
  cons: [],
  reversible: 'yes',
})

export const labels = ['Red', 'Green', 'Blue']
const decision: Decision = { question: 'Which?', context: '', options: labels.map(option), recommendation: null }

/** What completes a run. A report's outcome is its run's id, so that it can be traced wherever it shows. */
export function resultOf(run: Pick<Job['run'], 'id' | 'kind'>, hasNext: boolean, files: Finding['files']): NewEvent {
  const { id, kind } = run
  if (kind === 'gate') return { type: 'gated', run: id, isDecision: hasNext }
  if (kind === 'explain') return { type: 'explained', run: id, decision }
  if (kind === 'analyse') return { type: 'analysed', run: id, option: option('Any') }
  const lists = { steps: [], changes: [], evidence: [], risks: [], unknowns: [] }
  const report = { ...lists, outcome: id, reversible: 'yes' as const, next: hasNext ? decision : null }
  return { type: 'reported', run: id, finding: { report, session: id, files, notes: [] } }
}
