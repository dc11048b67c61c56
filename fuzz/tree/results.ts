import type { Job } from '../../core/jobs/job.ts'
import type { Basis, Finding, NewEvent } from '../../core/tree/events.ts'
import type { Decision } from '../../core/tree/reply-schemas.ts'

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

/** What completes a run. Its text is its run's id, so that it can be traced wherever it shows. */
export function resultOf(
  run: Pick<Job['run'], 'id' | 'kind'>,
  hasNext: boolean,
  files: Finding['files'],
  basis: Basis = { runs: [], stale: [], givens: [] },
): NewEvent {
  const { id, kind } = run
  if (kind === 'gate') return { type: 'gated', run: id, isDecision: hasNext }
  if (kind === 'explain') return { type: 'explained', run: id, decision, more: hasNext ? [] : [decision] }
  if (kind === 'ask') return { type: 'followed', run: id, followUp: { answer: id, evidence: [] }, session: id, files }
  if (kind === 'conclude') {
    const conclusion = { pick: 'Red', why: id, criteria: [], wouldChangeIf: '', changed: false, unexplored: [] }
    return { type: 'concluded', run: id, conclusion, basis }
  }
  if (kind === 'analyse') return { type: 'analysed', run: id, option: option('Any') }
  const lists = { steps: [], changes: [], evidence: [], risks: [], unknowns: [] }
  const fit = { level: hasNext ? 'good' : 'blocked', why: id } as const
  const report = { ...lists, outcome: id, fit, reversible: 'yes' as const, next: hasNext ? decision : null }
  return { type: 'reported', run: id, finding: { report, session: id, files, notes: [] } }
}
