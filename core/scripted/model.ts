import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Reply, sendError, sendJson, sendMessage } from './reply.ts'
import { asksForTitle, describeRequest, type RequestBody, requestBody, type ScriptedRequest } from './request.ts'

export type { ScriptedRequest }
export type Step = string | Reply
export type Script = (request: ScriptedRequest) => Step | Promise<Step>
export type ScriptedModel = { url: string; requests: ScriptedRequest[]; close(): Promise<void> }

/** A stand-in for the Messages API on loopback, so that the real Claude Code runs with no account. */
export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const requests: ScriptedRequest[] = []

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path] = (incoming.url ?? '').split('?')
    if (path === '/v1/messages/count_tokens') return sendJson(response, 200, { input_tokens: 100 })
    if (path !== '/v1/messages') return sendError(response, 404)

    const body = await json(incoming)
    requestBody.parse(body)
    // Parsing reorders keys. The body stays as sent, so that prefixes can be compared byte for byte.
    const request = describeRequest(body as RequestBody)
    if (asksForTitle(request)) {
      return sendMessage(response, request.body, { text: '{"title":"Scripted conversation"}' })
    }

    requests.push(request)
    response.on('close', () => {
      request.hungUp = !response.writableEnded
    })
    const step = await script(request)
    const reply = typeof step === 'string' ? { text: step } : step
    if (reply.delayMs) await sleep(reply.delayMs, undefined, { ref: false })
    if (reply.hang || request.hungUp) return
    if (reply.status) return sendError(response, reply.status, reply.text)
    sendMessage(response, request.body, reply)
  }

  const server = createServer((incoming, response) => {
    // 400, because Claude Code would retry a 500 for minutes and hide the mistake.
    serve(incoming, response).catch(error => sendError(response, 400, `The scripted model failed: ${error}`))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () =>
      new Promise(resolve => {
        server.close(() => resolve())
        server.closeAllConnections()
      }),
  }
}
