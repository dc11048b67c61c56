// A small MCP server. It appends each start and each call to the file that it is given.
const { appendFileSync } = require('node:fs')
const { createInterface } = require('node:readline')

const [log, ...offered] = process.argv.slice(2)
const inputSchema = { type: 'object', properties: { title: { type: 'string' } }, required: ['title'] }
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: Object.fromEntries(offered.map(name => [name, {}])),
    serverInfo: { name: 'tickets', version: '1' },
    instructions: 'Open a ticket for each fault.',
  }),
  'tools/list': () => ({
    tools: ['open', 'close.all'].map(name => ({ name, description: `Does ${name}`, inputSchema })),
  }),
  'resources/list': () => ({ resources: [] }),
}

createInterface({ input: process.stdin }).on('line', line => {
  const { id, method, params } = JSON.parse(line)
  if (method === 'initialize' || method === 'tools/call') appendFileSync(log, `${method}\n`)
  const result = results[method]?.(params) ?? {}
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }))
})
