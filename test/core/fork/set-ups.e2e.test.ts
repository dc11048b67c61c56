import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { type Lab, startLab } from '../../support/lab.ts'
import { expectSamePrefix } from '../../support/prefix.ts'
import { startProvider } from '../../support/provider.ts'
import { files, requestsOf, story } from '../../support/story.ts'

/** Explores an option and the one below it, and compares each fork's first request with its parent's last. */
async function expectSharedPrefix(lab: Lab) {
  const { exitCode, stderr, stdout } = await lab.run('dtree', ['explore', 'a.b', '--json'])
  expect(exitCode, stderr).toBe(0)
  expect(stderr).not.toContain('full price')
  const [exploring, reporting, deeper] = requestsOf(lab.model, 'explore')
  expectSamePrefix(requestsOf(lab.model, 'main').at(-1), exploring)
  expectSamePrefix(reporting, deeper)
  return JSON.parse(stdout)
}

test.each([
  ['-p', {}, []],
  ['ANTHROPIC_MODEL', { ANTHROPIC_MODEL: 'opus' }, ['--model', 'claude-sonnet-4-5[1m]']],
  ['fewer tools', {}, ['--disallowedTools', 'Edit', 'Write']],
])("a fork has its parent's model and prefix with %s", async (_, env, args) => {
  const lab = await startLab({ script: story(), files })
  Object.assign(lab.env, env)
  await lab.converse('go', { args })
  await expectSharedPrefix(lab)
})

test.each([
  ['BEDROCK', 'eu.anthropic.claude-haiku-4-5-20251001-v1:0'],
  ['VERTEX', 'claude-haiku-4-5@20251001'],
])("a fork has its parent's model and prefix on %s", async (provider, model) => {
  const lab = await startLab({ script: story(), files })
  Object.assign(lab.env, await startProvider(provider, lab.model.url))
  await lab.converse('go', { args: ['--model', model] })
  await expectSharedPrefix(lab)
  expect(requestsOf(lab.model, 'explore')[0]?.model).toBe(model)
})

test.each([['tools'], ['tools resources']])(
  "without tool search a fork lists the parent's MCP %s, and neither starts nor calls the server",
  async offered => {
    const explore = ({ round }) =>
      round === 0 ? { tools: [{ name: 'mcp__my_tickets__open', input: { title: 'x' } }] } : undefined
    const lab = await startLab({ script: story({ explore }), files })
    lab.env.ENABLE_TOOL_SEARCH = 'false'
    const log = join(lab.root, 'server.log')
    const server = fileURLToPath(new URL('mcp-server.cjs', import.meta.url))
    const config = join(lab.configDir, '.claude.json')
    const mcpServers = { 'my.tickets': { command: 'node', args: [server, log, ...offered.split(' ')] } }
    writeFileSync(config, JSON.stringify({ ...JSON.parse(readFileSync(config, 'utf8')), mcpServers }))
    // The second turn has other tools than the first.
    await lab.converse('go', { resume: await lab.converse('hello', { args: ['--strict-mcp-config'] }) })
    expect(JSON.stringify(lab.model.requests.at(-1)?.body.tools)).toContain('mcp__my_tickets__close_all')

    const { refused } = await expectSharedPrefix(lab)
    expect(refused).toMatchObject([{ tool: 'mcp__my_tickets__open', refusal: expect.stringContaining('not allowed') }])
    expect(readFileSync(log, 'utf8')).toBe('initialize\n')
  },
)
