import { beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import { handOverHere } from '../../../core/engine/handover.ts'
import type { Job } from '../../../core/engine/jobs.ts'
import { optionsSchema } from '../../../core/engine/options.ts'
import { Work } from '../../../core/engine/work.ts'
import { TreeLog } from '../../../core/store/log.ts'
import { scratchStore } from '../../core/store/scratch.ts'
import { confirmed, explained, opening, queued } from '../../core/tree/events.ts'

// What the other front end has written counts at once, and not only from the next poll. The fuzzer found these.

beforeEach(() => {
  scratchStore()
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
})

function twoFrontends() {
  const other = new TreeLog(opening)
  for (const event of [...explained(), { type: 'added', key: '1', label: 'Files' } as const]) other.append(event)
  const jobs: Job[] = []
  const perform = (job: Job) => new Promise<never>(() => jobs.push(job))
  const work = new Work(new TreeLog(opening), { options: optionsSchema.parse({ parallel: 2 }), perform })
  return { other, work, jobs }
}

test('an answer that is on its way is not also put in the prompt', async () => {
  const { other, work } = twoFrontends()
  other.append(confirmed('x'))
  const fill = vi.fn(async () => true)
  await handOverHere(work, { text: 'SQLite', picks: ['1.a'] }, 'filled', fill)
  expect(fill).not.toHaveBeenCalled()
})

test('a fork that the other has just started counts towards the limit', async () => {
  const { other, work, jobs } = twoFrontends()
  for (const key of ['1.a', '1.b']) void work.run('explore', key)
  await Promise.resolve()
  other.append(queued('theirs', '1.c'))
  other.append({ type: 'started', run: 'theirs' })
  jobs[0]?.onReply()
  expect(work.tree.runs.map(({ key, state }) => `${key} ${state}`)).toEqual([
    '1 done',
    '1.a running',
    '1.b queued',
    '1.c running',
  ])
})
