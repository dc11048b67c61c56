import { expect, onTestFinished, test, vi } from 'vitest'
import { LiveTree } from '../../../core/live/live-tree.ts'
import { optionsSchema } from '../../../core/options.ts'
import { TreeLog } from '../../../core/store/log.ts'
import { scratchStore } from '../store/scratch.ts'
import { opening } from '../tree/events.ts'

const usage = { input: 1, cacheRead: 0, cacheWrite: 0, output: 1 }

/** A tree whose plugin gives these replies in turn. Null is a call that could not be made. */
function withReplies(...texts: (string | null)[]) {
  scratchStore()
  const model = vi.fn(async () => {
    const text = texts.shift()
    return text ? { text, usage } : null
  })
  const models = { small: model, inConversation: model }
  const live = new LiveTree(new TreeLog(opening), { options: optionsSchema.parse({}), models })
  onTestFinished(() => live.close())
  return live
}

test('a call of the small model that could not be made does not count as a No', async () => {
  const live = withReplies(null, 'Yes')
  expect(await live.askIfOpenDecision()).toBe(false)
  expect(live.tree.isDecision).toBeUndefined()
  expect(await live.askIfOpenDecision()).toBe(true)
})

test('a repair that could not be asked for is not blamed on the reply', async () => {
  const live = withReplies('No JSON here', null)
  await live.explain()
  expect(live.tree.runs).toMatchObject([{ failure: { ending: 'api-error' }, usage }])
})
