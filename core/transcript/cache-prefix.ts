import * as z from 'zod'
import { linesBackwards } from './lines.ts'
import { parseLine } from './record.ts'

// What a transcript tells of the start of its requests, which a fork has to repeat to be served from the cache.

/** A tool of an MCP server, as the model was told of it. */
const serverTool = z.object({ name: z.string(), description: z.string(), input_schema: z.looseObject({}) })
export type ServerTool = z.infer<typeof serverTool>

/** The tools that the conversation's model is offered: Claude Code's own by name, and those of servers in full. */
export type Tools = { own: string[]; served: ServerTool[] }

const toolRecord = z.object({
  isSidechain: z.literal(false),
  attachment: z.discriminatedUnion('type', [
    z.object({
      type: z.literal('prompt_snapshot'),
      tools: z.array(z.object({ name: z.string(), schema: serverTool })),
    }),
    z.object({ type: z.literal('deferred_tools_delta'), addedNames: z.array(z.string()) }),
  ]),
})

const isServed = (name: string): boolean => name.startsWith('mcp__')

/** Undefined until the first reply is complete, and for a Claude Code that keeps no list. */
export function readTools(path: string): Tools | undefined {
  let listed: ServerTool[] | undefined
  const searchable: string[] = []
  for (const { bytes } of linesBackwards(path)) {
    if (!bytes.includes('"prompt_snapshot"') && !bytes.includes('"deferred_tools_delta"')) continue
    const attachment = parseLine(bytes, toolRecord)?.attachment
    if (attachment?.type === 'prompt_snapshot') listed ??= attachment.tools.map(({ schema }) => schema)
    else if (attachment) searchable.push(...attachment.addedNames)
  }
  if (!listed) return undefined
  const names = listed.map(({ name }) => name)
  const offered = new Set(names.includes('ToolSearch') ? [...names, ...searchable] : names)
  return { own: [...offered].filter(name => !isServed(name)), served: listed.filter(({ name }) => isServed(name)) }
}

/** The conversation's latest model call: when it was, all that a fork reads again, and how long the cache keeps that. */
export type LastCall = { at: number; tokens: number; keptMs: number }

const count = z.number().catch(0)
const replyRecord = z.object({
  type: z.literal('assistant'),
  isSidechain: z.literal(false),
  timestamp: z.iso.datetime(),
  promptCacheRequested: z.string().optional(),
  message: z.object({
    usage: z.object({
      input_tokens: count,
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
      output_tokens: count,
    }),
  }),
})

const minuteMs = 60_000
/** The reply that asks is among the last records. */
const replyWindow = { maxBytes: 8 * 1024 * 1024 }

export function readLastCall(path: string): LastCall | undefined {
  for (const { bytes } of linesBackwards(path, replyWindow)) {
    const reply = bytes.includes('"usage"') ? parseLine(bytes, replyRecord) : undefined
    const tokens = Object.values(reply?.message.usage ?? {}).reduce((sum, each) => sum + each, 0)
    if (!reply || tokens === 0) continue
    return {
      at: Date.parse(reply.timestamp),
      tokens,
      keptMs: (reply.promptCacheRequested === '1h' ? 60 : 5) * minuteMs,
    }
  }
  return undefined
}
