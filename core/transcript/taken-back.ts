import type { TranscriptRecord } from './record.ts'
import { isInterruption, roleOf } from './role.ts'

/**
 * A prompt that was interrupted before the model replied is taken back: it and its interruption become asides.
 * Both `records` and the result are newest first.
 */
export function* withoutTakenBack(records: Iterable<TranscriptRecord>): Generator<TranscriptRecord> {
  let held: TranscriptRecord[] = []
  for (const record of records) {
    const role = roleOf(record)
    if (held.length > 0 && (role === 'trailer' || role === 'aside')) {
      held.push(record)
      continue
    }
    const isTakenBack = held.length > 0 && role === 'prompt'
    yield* isTakenBack ? [...held, record].map(asAside) : held
    held = isInterruption(record) ? [record] : []
    if (!isTakenBack && held.length === 0) yield record
  }
  yield* held
}

const asAside = ({ uuid, start }: TranscriptRecord): TranscriptRecord => ({ type: 'system', uuid, start })
