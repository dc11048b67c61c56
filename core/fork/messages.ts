import * as z from 'zod'
import type { Usage } from '../tree/events.ts'

const count = z.number().catch(0)

const block = z.looseObject({ type: z.string(), tool_use_id: z.string().optional(), is_error: z.boolean().nullish() })

const toolUse = z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.unknown() })
export type ToolUse = z.infer<typeof toolUse>
/** The calls in a reply, and none of its other blocks. */
const toolUses = z.array(z.unknown()).transform(blocks => blocks.flatMap(each => toolUse.safeParse(each).data ?? []))

const messageSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('control_request'),
    request_id: z.string(),
    request: z.object({
      subtype: z.string(),
      tool_name: z.string().catch(''),
      tool_use_id: z.string().catch(''),
      input: z.unknown().optional(),
      server_name: z.string().catch(''),
      message: z.unknown().optional(),
    }),
  }),
  z.object({
    type: z.literal('control_response'),
    response: z.object({ request_id: z.string(), response: z.unknown().optional() }),
  }),
  z.object({
    type: z.literal('assistant'),
    error: z.string().optional().catch(undefined),
    message: z.object({ content: toolUses }).catch({ content: [] }),
  }),
  z.object({ type: z.literal('user'), message: z.object({ content: z.union([z.string(), z.array(block)]) }) }),
  z.object({
    type: z.literal('result'),
    subtype: z.string(),
    is_error: z.boolean(),
    result: z.string().catch(''),
    errors: z.array(z.string()).catch([]),
    api_error_status: z.number().nullish().catch(undefined),
    total_cost_usd: z.number().optional(),
    modelUsage: z.unknown().optional(),
  }),
])

export type HostMessage = z.infer<typeof messageSchema>
export type MessageOf<Type> = Extract<HostMessage, { type: Type }>

const knownTypes: unknown[] = messageSchema.options.map(option => option.shape.type.value)

/** Undefined for the many lines that do not concern us. A known type in an unknown shape throws. */
export function parseHostLine(line: string): HostMessage | undefined {
  if (!line.startsWith('{')) return undefined
  const json = JSON.parse(line)
  return knownTypes.includes(json.type) ? messageSchema.parse(json) : undefined
}

const byModel = z.record(
  z.string(),
  z.object({ inputTokens: count, outputTokens: count, cacheReadInputTokens: count, cacheCreationInputTokens: count }),
)

const usageReply = z.object({ session: z.object({ total_cost_usd: z.number(), model_usage: z.unknown() }) })

/** The host's running totals, which include the cost of the conversation that was resumed. */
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

/** Undefined for the reply to any request but `get_usage`. */
export function totalIn({ response }: MessageOf<'control_response'>): Usage | undefined {
  const session = usageReply.safeParse(response.response).data?.session
  return session && runningTotal(session.total_cost_usd, session.model_usage)
}

export function usageSince(start: Usage, now: Usage): Usage {
  const since = (field: keyof Usage): number => Math.max(0, (now[field] ?? 0) - (start[field] ?? 0))
  return {
    input: since('input'),
    cacheRead: since('cacheRead'),
    cacheWrite: since('cacheWrite'),
    output: since('output'),
    costUsd: Number(since('costUsd').toFixed(6)),
  }
}
