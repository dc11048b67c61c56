import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

/**
 * Bedrock's or Vertex's paths on loopback, in front of the scripted model. Resolves to the variables that lead there.
 * As on both, the model is named in the path, and a reply names it in another way.
 */
export async function startProvider(provider: string, modelUrl: string): Promise<Record<string, string>> {
  const server = createServer(async (request, response) => {
    const [, model, call] = /\/models?\/(.+)[/:]([\w-]+)(?:\?.*)?$/.exec(request.url ?? '') ?? []
    // Bedrock streams in a binary format. Where that is not found, Claude Code asks for the reply in one piece.
    if (!model || !['invoke', 'rawPredict', 'streamRawPredict'].includes(call)) return response.writeHead(404).end()
    const named = decodeURIComponent(model)
    const body = JSON.stringify({ ...Object(await json(request)), model: named })
    const reply = await fetch(`${modelUrl}/v1/messages`, { method: 'POST', body })
    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') ?? '' })
    response.end((await reply.text()).replaceAll(named, 'claude-haiku-4-5-20251001'))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return {
    [`CLAUDE_CODE_USE_${provider}`]: '1',
    [`CLAUDE_CODE_SKIP_${provider}_AUTH`]: '1',
    [`ANTHROPIC_${provider}_BASE_URL`]: url,
    ANTHROPIC_VERTEX_PROJECT_ID: 'scripted',
    CLOUD_ML_REGION: 'global',
    AWS_REGION: 'eu-west-1',
    // Whatever else a cloud's library looks for, it looks here or nowhere.
    AWS_ENDPOINT_URL: url,
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: '127.0.0.1',
    AWS_EC2_METADATA_DISABLED: 'true',
    METADATA_SERVER_DETECTION: 'none',
  }
}
