import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { startScriptedModel } from '../../../core/scripted/model.ts'

export type Call = { name: string; input: Record<string, unknown> }

/** A model on loopback that makes the calls one after another. `told` is what the agent answered to each. */
type Model = (calls: Call[]) => Promise<{ url: string; told: () => string[] }>

const claude: Model = async calls => {
  const { url, requests } = await startScriptedModel(({ round }) =>
    calls[round] ? { tools: [calls[round]] } : 'Done.',
  )
  return { url, told: () => requests.flatMap(({ toolResults }) => toolResults.map(({ text }) => text)) }
}

/** Both other APIs stream JSON events, and get all earlier results with each request. */
function streaming(
  path: string,
  resultsIn: (body) => string[],
  events: (call: Call | undefined, round: number) => object[],
): Model {
  return async calls => {
    let told: string[] = []
    const server = createServer(async (request, response) => {
      if (!request.url?.includes(path)) return void response.writeHead(404).end()
      told = resultsIn(await json(request))
      response.writeHead(200, { 'content-type': 'text/event-stream' })
      for (const event of events(calls[told.length], told.length)) response.write(`data: ${JSON.stringify(event)}\n\n`)
      response.end()
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, told: () => told }
  }
}

const codex = streaming(
  '/responses',
  ({ input }) => input.flatMap(({ type, output }) => (type === 'function_call_output' ? output : [])),
  (call, round) => {
    const item = call
      ? { type: 'function_call', call_id: `call-${round}`, name: call.name, arguments: JSON.stringify(call.input) }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] }
    return [
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id: `response-${round}` } },
    ]
  },
)

const gemini = streaming(
  ':streamGenerateContent',
  ({ contents }) =>
    contents
      .flatMap(({ parts }) => parts)
      .flatMap(({ functionResponse }) => JSON.stringify(functionResponse?.response) ?? []),
  call => {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: 'Done.' }
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }]
  },
)

export const models = { claude, codex, gemini }
