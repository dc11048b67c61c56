import { join } from 'node:path'
import { expect, test } from 'vitest'
import { chooseWall } from '../../../guard/wall/choose.ts'
import { blockedBwrap, scratch } from './support.ts'

const works = '#!/bin/sh\necho >> "$0.calls"\n'

function machineWith(programs: Record<string, string>, rules = '') {
  const files = Object.entries(programs).map(([name, text]) => [`../bin/${name}`, text])
  const user = scratch({ '.env': '', '../home/.kube/config': '', ...Object.fromEntries(files) }, rules)
  return { ...user, only: { PATH: join(user.root, 'bin') } }
}

test.each([
  ['linux', { bwrap: works }, false, { kind: 'bubblewrap' }],
  ['linux', { bwrap: works, socat: works }, true, { kind: 'host' }],
  ['linux', { bwrap: works }, true, { kind: 'bubblewrap' }],
  ['linux', { dnf: works }, false, { kind: 'none', remedy: 'To add it: sudo dnf install bubblewrap' }],
  ['linux', { bwrap: blockedBwrap, socat: works }, true, { kind: 'none', why: expect.stringContaining('namespace') }],
  ['darwin', { 'sandbox-exec': works }, false, { kind: 'host' }],
  ['darwin', { 'sandbox-exec': blockedBwrap }, false, { kind: 'none' }],
])('choice %#, on %s', async (platform, programs, hostSandboxIsOn, choice) => {
  expect(await chooseWall(platform, machineWith(programs).only, hostSandboxIsOn)).toMatchObject(choice)
})

test('the sandbox is probed once', async () => {
  const { only, shell } = machineWith({ bwrap: works })
  await Promise.all([1, 2, 3].map(() => chooseWall('linux', only, false)))
  expect((await shell('grep -c "" ../bin/bwrap.calls')).stdout).toBe('1')
})

test('a policy that requires the wall opens no fork without it', async () => {
  const { open } = machineWith({ bwrap: blockedBwrap, 'sandbox-exec': blockedBwrap }, '[fork]\nwall = "required"')
  await expect(open()).rejects.toThrow(/^team.toml requires it, but .* does not start .* To add it/)
})

async function onMac(enabled: boolean) {
  const { open, root } = machineWith({ 'sandbox-exec': works }, '[commands.kubectl]\n[commands."kubectl get"]')
  const users = { enabled, filesystem: { allowWrite: ['/data'] } }
  const wall = await open(undefined, { platform: 'darwin', users })
  return { root, ...wall, check: (command: string) => wall.checkToolCall({ tool: 'Bash', input: { command } }) }
}

test("in a sandbox that dtree turns on, a team's command goes outside, and only alone", async () => {
  const { check, hostSandbox, root } = await onMac(false)
  expect(hostSandbox).toMatchObject({
    filesystem: {
      denyWrite: [`${root}/project`, '/data'],
      denyRead: expect.arrayContaining([`${root}/home/.kube`, `${root}/project/.env`]),
    },
    network: { deniedDomains: ['*'] },
  })
  expect(check('cd . && kubectl get')).toHaveProperty('input.dangerouslyDisableSandbox', true)
  expect(check('cd . && ls').allowed).toBe(true)
  expect(check('cd . && ls')).not.toHaveProperty('input.dangerouslyDisableSandbox')
  expect(check('kubectl get | sort')).toMatchObject({ allowed: false, hint: 'run it in a call of its own' })
})

test("in the user's own sandbox, a team's command stays inside and keeps its hosts and credentials", async () => {
  const { check, hostSandbox, root } = await onMac(true)
  expect(hostSandbox).toHaveProperty('filesystem.denyRead', [`${root}/project/.env`])
  expect(hostSandbox).not.toHaveProperty('network')
  expect(check('kubectl get | sort').allowed).toBe(true)
  expect(check('kubectl get')).not.toHaveProperty('input.dangerouslyDisableSandbox')
})
