import assert from 'node:assert/strict'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type * as z from 'zod'
import { parseReply } from '../../core/model/reply.ts'
import { findQuestion } from '../../core/transcript/find-question.ts'
import { decisionSchema, reportSchema } from '../../core/tree/reply-schemas.ts'
import { damaged } from '../generate/bytes.ts'
import { jsonPiece, reply, transcript } from '../generate/documents.ts'
import { forAll, type Run, Tally } from '../run.ts'
import { withinHangLimit } from './total.ts'

/** For any bytes, the transcript reader finds a question or finds none. It skips a broken line, and never throws. */
export async function transcriptBytes(run: Run, read = findQuestion): Promise<Tally> {
  const tally = new Tally()
  const folder = mkdtempSync(join(tmpdir(), 'dtree-fuzz-'))
  const path = join(folder, 'transcript.jsonl')
  try {
    await forAll(damaged(transcript, jsonPiece), run, bytes => {
      writeFileSync(path, bytes)
      const asking = withinHangLimit(() => read(path), run.hangLimit)
      assert(asking?.text !== '' || asking.questions?.length, 'it found a question with nothing in it')
      tally.add(asking ? 'questions' : 'none')
    })
  } finally {
    rmSync(folder, { recursive: true })
  }
  return tally
}

/** For any bytes, the reply parser gives a value of the shape asked for, or says where the reply is wrong. */
export async function replyBytes(run: Run, parse = parseReply): Promise<Tally> {
  const tally = new Tally()
  const schemas: z.ZodType[] = [decisionSchema, reportSchema]
  await forAll(damaged(reply, jsonPiece), run, bytes => {
    for (const schema of schemas) {
      const parsed = withinHangLimit(() => parse(bytes.toString(), schema), run.hangLimit)
      if ('value' in parsed) assert(schema.safeParse(parsed.value).success, 'the value has another shape')
      else assert.match(parsed.problem, /^(?:[\w.]+: |the JSON is broken: |the reply holds no)/, 'it names no place')
      tally.add('value' in parsed ? 'values' : 'problems')
    }
  })
  return tally
}
