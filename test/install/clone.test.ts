import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { has } from '../support/programs.ts'
import { newMachine } from './machine.ts'

test.skipIf(!has('tmux'))('npm start sets a fresh clone up once, and runs where it was typed', async () => {
  const { lab, clone, env } = await newMachine()
  const start = (...args: string[]) => lab.run('npm', ['--prefix', clone, '--silent', 'start', '--', ...args], { env })
  await lab.converse('go')
  const first = await start('explain', '--json')
  expect(first.stderr).toMatch(/^Installing dependencies…\nBuilding…\n/)
  expect(JSON.parse(first.stdout).question).toBe('Which database?')

  // The user's Claude Code, and not the one in node_modules/.bin.
  expect(await start('doctor')).toMatchObject({ stderr: '', stdout: expect.stringContaining(join(lab.bin, 'claude')) })
  appendFileSync(join(clone, 'frontends/cli/main.ts'), "console.log('edited')\n")
  expect(await start('--version')).toMatchObject({ stderr: 'Building…', stdout: expect.stringContaining('edited') })

  rmSync(join(lab.bin, 'claude'))
  const terminal = await lab.terminal(['npm', 'start', '--', 'demo'], { cwd: clone, env })
  await terminal.waitFor('Where should the links be stored?', 180_000)
})

test('npm test sets a fresh clone up', async () => {
  const { clone, run } = await newMachine()
  expect(await run(clone, 'npm', 'test', '--', 'test/core/scripted/model.test.ts')).toContain('passed')
})

test('a linked node_modules is never installed over', async () => {
  const { lab, clone, env } = await newMachine()
  const shared = join(lab.root, 'shared')
  mkdirSync(shared)
  writeFileSync(join(shared, 'theirs'), '')
  symlinkSync(shared, join(clone, 'node_modules'))
  expect((await lab.run('npm', ['start'], { cwd: clone, env })).stderr).toContain('left alone')
  expect([readdirSync(shared), existsSync(join(clone, 'node_modules/theirs'))]).toEqual([['theirs'], true])
})
