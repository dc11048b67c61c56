import { randomUUID } from 'node:crypto'
import type { ServerResponse } from 'node:http'
import type { RequestBody } from './request.ts'

export type Reply = {
  text?: string
  tools?: { name: string; input: Record<string, unknown> }[]
  delayMs?: number
  /** Between the last block of a streamed reply and its end, which brings the usage. */
  endDelayMs?: number
  /** Fail with this HTTP status; `text` is then the error's message. */
  status?: number
  usage?: Partial<typeof USAGE>
  /** Never answer. */
  hang?: boolean
}

type Block = { type: 'text'; text: string } | { type: 'tool_use'; id: string; name: string; input: object }

const USAGE = {
  input_tokens: 1000,
  output_tokens: 50,
  cache_read_input_tokens: 0,
  cache_creation_input_tokens: 0,
}

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
}

export function sendJson(response: ServerResponse, status: number, value: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value))
}

export function sendError(response: ServerResponse, status: number, message = 'Scripted failure'): void {
  sendJson(response, status, { type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message } })
}

/** Writes a reply as the Messages API would, streamed if the request asked for that. */
export function sendMessage(response: ServerResponse, body: RequestBody, reply: Reply): void {
  const { text, tools = [] } = reply
  const content: Block[] = text ? [{ type: 'text', text }] : []
  for (const tool of tools) content.push({ type: 'tool_use', id: newId('toolu'), ...tool })
  const usage = { ...USAGE, ...reply.usage }
  const head = { id: newId('msg'), type: 'message', role: 'assistant', model: body.model, usage }
  const stop = { stop_reason: tools.length > 0 ? 'tool_use' : 'end_turn', stop_sequence: null }
  if (!body.stream) {
    sendJson(response, 200, { ...head, ...stop, content })
    return
  }

  const emit = (type: string, data: object = {}): void => {
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`)
  }
  response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': newId('req') })
  emit('message_start', { message: { ...head, content: [], stop_reason: null, stop_sequence: null } })
  for (const [index, block] of content.entries()) {
    const [empty, delta] = inTwoParts(block)
    emit('content_block_start', { index, content_block: empty })
    emit('content_block_delta', { index, delta })
    emit('content_block_stop', { index })
  }
  const end = (): void => {
    emit('message_delta', { delta: stop, usage })
    emit('message_stop')
    response.end()
  }
  if (reply.endDelayMs) setTimeout(end, reply.endDelayMs).unref()
  else end()
}

function inTwoParts(block: Block): [empty: Block, delta: object] {
  if (block.type === 'text')
    return [
      { ...block, text: '' },
      { type: 'text_delta', text: block.text },
    ]
  return [
    { ...block, input: {} },
    { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
  ]
}

function newId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll('-', '')}`
}
