import { isDeepStrictEqual } from 'node:util'
import * as z from 'zod'
import type { Usage } from '../tree/events.ts'

const count = z.number().catch(0)
const byModel = z.record(
  z.string(),
  z.object({ inputTokens: count, outputTokens: count, cacheReadInputTokens: count, cacheCreationInputTokens: count }),
)
const usageReply = z.object({ session: z.object({ total_cost_usd: z.number(), model_usage: z.unknown() }) })

/** Claude Code's running total, which includes the cost of the conversation that was resumed. */
export function runningTotal(costUsd: number | undefined, models: unknown): Usage {
  const rows = Object.values(byModel.safeParse(models).data ?? {})
  const sum = (field: keyof (typeof rows)[number]): number => rows.reduce((total, row) => total + row[field], 0)
  return {
    input: sum('inputTokens'),
    cacheRead: sum('cacheReadInputTokens'),
    cacheWrite: sum('cacheCreationInputTokens'),
    output: sum('outputTokens'),
    costUsd,
  }
}

/** Tells what one fork has spent, from Claude Code's running totals. */
export class Meter {
  /** The first total, which is the cost of the conversation that the fork resumed. */
  #first: Usage | undefined
  #latest: Usage | undefined

  /** Takes the reply to any request. Undefined unless that was `get_usage`. */
  read(reply: unknown): { usage: Usage; hasChanged: boolean } | undefined {
    const session = usageReply.safeParse(reply).data?.session
    if (!session) return undefined
    const total = runningTotal(session.total_cost_usd, session.model_usage)
    const hasChanged = !isDeepStrictEqual(total, this.#latest ?? total)
    this.#first ??= total
    this.#latest = total
    return { usage: this.ownPartOf(total), hasChanged }
  }

  ownPartOf(total: Usage): Usage {
    const first = this.#first
    // Without the first total, the cost of this fork cannot be told from that of its parent.
    if (!first) return { ...total, costUsd: undefined }
    const since = (field: keyof Usage): number => Math.max(0, (total[field] ?? 0) - (first[field] ?? 0))
    return {
      input: since('input'),
      cacheRead: since('cacheRead'),
      cacheWrite: since('cacheWrite'),
      output: since('output'),
      costUsd: Number(since('costUsd').toFixed(6)),
    }
  }
}
