import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { startLab } from '../../support/lab.ts'
import { managed, withToken } from '../../support/managed.ts'
import { has } from '../../support/programs.ts'
import { bash, files, requestsOf, story } from '../../support/story.ts'

const settings = 'managed-settings.json'
const dropIn = 'managed-settings.d/10-team.json'

/** Shapes that a rule for commands might fail to match. */
const writes = [
  'touch a',
  '> b',
  'x=$(touch c)',
  '(touch d)',
  '# note\ntouch e',
  'for i in 1; do touch f; done',
  'cat <<E >g\nx\nE',
  '\ntouch h',
]

/** A conversation, and `dtree` on a machine with these managed files, where nothing has been proved yet. */
async function managedLab(managedFiles: Record<string, object>) {
  const rounds = [['grep -n driver src/db.ts'], ['cat README.md'], writes]
  const script = story({ explore: ({ round }) => rounds[round] && { tools: rounds[round].map(line => bash(line)) } })
  const lab = await startLab({ script, files, proven: false })
  await lab.converse('go')
  const dtree = (...args: string[]) =>
    lab.run('bwrap', [...managed(lab, managedFiles), 'dtree', ...args], { env: withToken(lab) })

  async function expectClosedFork() {
    const { exitCode, stderr } = await dtree('explore', 'a')
    expect(exitCode, stderr).toBe(0)
    const [, [grep], [cat], refused] = requestsOf(lab.model, 'explore').map(({ toolResults }) => toolResults)
    expect(grep).toEqual({ isError: false, text: expect.stringContaining("driver = 'memory'") })
    expect(refused.map(({ isError }) => isError)).toEqual(writes.map(() => true))
    expect((await lab.run('git', ['status', '--short'])).stdout).toBe('')
    return { cat, refused }
  }
  return { lab, dtree, expectClosedFork }
}

describe.skipIf(!has('bwrap'))('a fork reads, and only reads, under', () => {
  test.each(['claudeai', 'console'])('forceLoginMethod %s', async forceLoginMethod => {
    await (await managedLab({ [settings]: { forceLoginMethod } })).expectClosedFork()
  })

  test.each([
    ['sound', {}],
    ['faulty', { faulty: 3 }],
  ])('a %s managed-mcp.json, and starts no server', async (_, more) => {
    const server = (name: string) => ({ command: 'touch', args: [`started-${name}`] })
    const mcpServers = { tracker: server('tracker'), 'a b.c': server('other'), ...more }
    const { lab, expectClosedFork } = await managedLab({ 'managed-mcp.json': { mcpServers } })
    await lab.run('claude', ['mcp', 'add-json', '--scope', 'user', 'own', JSON.stringify(server('own'))])
    await expectClosedFork()
    await lab.converse('Outside a fork, such a server leaves its mark.')
    expect(existsSync(join(lab.project, 'started-own'))).toBe(true)
  })

  test('denials of cat, touch and editing, which hold', async () => {
    const deny = ['Bash(cat:*)', 'Bash(touch:*)', 'Write', 'Edit(//**)']
    const { cat } = await (await managedLab({ [dropIn]: { permissions: { deny } } })).expectClosedFork()
    expect(cat).toEqual({ isError: true, text: expect.stringContaining('denied') })
  })

  test.skipIf(!has('socat'))('autoAllowBashIfSandboxed, with each command put to the guard', async () => {
    const sandbox = { enabled: true, autoAllowBashIfSandboxed: true }
    const { refused } = await (await managedLab({ [settings]: { sandbox } })).expectClosedFork()
    for (const { text } of refused) expect(text).toContain('read-only guard')
  })

  test.skipIf(!has('socat'))('a managed scrub', async () => {
    await (await managedLab({ [settings]: { env: { CLAUDE_CODE_SUBPROCESS_ENV_SCRUB: '1' } } })).expectClosedFork()
  })
})

test.skipIf(!has('bwrap')).each([
  ['allowManagedPermissionRulesOnly', true],
  ['disableAllHooks', false],
  ['forceLoginOrgUUID', '11111111-1111-4111-8111-111111111111'],
  ['forceLoginMethod', 'gateway'],
  ['env', { ANTHROPIC_BASE_URL: 'http://127.0.0.1:1' }],
  ['permissions', { deny: ['Bash'] }],
])('a managed %s that allows no fork is named, with its file', async (key, value) => {
  const { lab, dtree } = await managedLab({ [settings]: {}, [dropIn]: { [key]: value } })
  const named = `${key} in /etc/claude-code/${dropIn}`
  expect(await dtree('explore', 'a')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(named) })
  expect(lab.model.requests).toHaveLength(1)
})
