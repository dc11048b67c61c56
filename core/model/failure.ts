import { Ended, type Ending } from '../ending.ts'

/** What Claude Code tells of a model call that failed: its name for the error, the HTTP status, and its words. */
export type ModelFailure = { error: string; status?: number | null; said?: string }

// The status comes first, because Claude Code names a 403 as it does a missing login.
const byStatus: Record<number, Ending> = { 402: 'no-credit', 403: 'forbidden', 404: 'no-model', 413: 'no-room' }
const byName: Record<string, Ending> = {
  authentication_failed: 'not-logged-in',
  billing_error: 'no-credit',
  model_not_found: 'no-model',
}

export function endedBy({ error, status, said }: ModelFailure): Ended {
  const isTooLong = /^prompt is too long/i.test(said ?? '')
  const ending = isTooLong ? 'no-room' : (byStatus[status ?? 0] ?? byName[error] ?? 'api-error')
  return new Ended(ending, said ?? [error, status].filter(Boolean).join(' '))
}
