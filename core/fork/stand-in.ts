import * as z from 'zod'
import type { ServerTool } from '../transcript/cache-prefix.ts'

// A fork starts no MCP server, yet the servers' tools are part of its parent's prefix. So dtree answers in their place,
// with the descriptions from the transcript. There is nothing behind them to call.

/** By each server's name, its tools as MCP lists them. */
export type StandIns = Map<string, object[]>

export function standInsFor(tools: ServerTool[]): StandIns {
  const servers: StandIns = new Map()
  for (const { name: fullName, description, input_schema: inputSchema } of tools) {
    const [, server, name] = /^mcp__(.+?)__(.+)$/.exec(fullName) ?? []
    if (server) servers.set(server, [...(servers.get(server) ?? []), { name, description, inputSchema }])
  }
  return servers
}

const mcpRequest = z.object({
  id: z.union([z.number(), z.string()]).default(0),
  method: z.string(),
  params: z.object({ protocolVersion: z.string().optional() }).optional(),
})

const methodNotFound = -32601

/** The JSON-RPC reply of a server that lists `tools`, and does nothing else. */
export function standInReply(tools: object[], message: unknown): object {
  const { id, method, params } = mcpRequest.parse(message)
  const reply = { jsonrpc: '2.0', id }
  if (method === 'tools/list') return { ...reply, result: { tools } }
  if (method !== 'initialize') return { ...reply, error: { code: methodNotFound, message: 'a fork has no servers' } }
  const serverInfo = { name: 'dtree', version: '1' }
  // Claude Code has its tools for resources only if some server claims resources. `--tools` drops them again.
  const capabilities = { tools: {}, resources: {} }
  return { ...reply, result: { protocolVersion: params?.protocolVersion, capabilities, serverInfo } }
}
