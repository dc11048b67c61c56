import { copyFileSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { beforeAll, expect, test } from 'vitest'
import { cli, paths, scratch } from '../guard/policy/scratch.ts'

beforeAll(async () => {
  await execa('npm', ['run', '--silent', 'build:binary'])
})

/** The single file, copied away from the checkout, with nothing on PATH. */
function alone(files: Record<string, string> = {}) {
  const user = scratch({ 'project/a.txt': '', 'project/b.txt': '', ...files })
  const binary = user.at('dtree-guard')
  copyFileSync('dist/bin/dtree-guard', binary)
  const options = { cwd: user.cwd, env: { HOME: user.at('home'), PATH: '' }, extendEnv: false, reject: false }
  const run = async (program: string[], args: string[], input = '') => {
    const { stdout, stderr, exitCode } = await execa(program[0], [...program.slice(1), ...args], { ...options, input })
    return { stdout: stdout.split('\n'), stderr, exitCode }
  }
  const expectSame = async (args: string[], input?: string) => {
    const result = await run([binary], args, input)
    expect(result).toEqual(await run([process.execPath, cli], args, input))
    return result.stdout.join('\n')
  }
  return { ...user, binary, expectSame, run: (...args: string[]) => run([binary], args) }
}

/** The labelled cases are outside data, kept beside the checkout where there are any. */
const cases = ['test/guard/fixtures', process.env.CASES ?? '../shared/cases']
  .filter(folder => existsSync(folder))
  .flatMap(folder => readdirSync(folder).map(name => join(folder, name)))
  .flatMap(file => (file.endsWith('.jsonl') ? readFileSync(file, 'utf8').trimEnd().split('\n') : []))
  .flatMap(line => JSON.parse(line).command ?? [])
  .map(command => JSON.stringify({ command }))

const ownPolicy = 'home/.config/dtree/policy.toml'

test.each([[[]], [['--spell-out']], [['--fork']]])('check %j gives the same verdict on every case', async flags => {
  const policy = flags.includes('--fork') ? { [ownPolicy]: 'use = ["node", "go", "github", "kubernetes"]' } : {}
  const verdicts = await alone(policy).expectSame(['check', '--jsonl', ...flags], cases.join('\n'))
  expect(verdicts.match(/"allowed":true/g)?.length).toBeGreaterThan(100)
})

test('the other commands answer the same, under a policy and under a broken one', async () => {
  const { expectSame, cwd, write } = alone({ [paths.project]: 'deny.paths = [".env"]' })
  const call = (command: string) => JSON.stringify({ cwd, tool_name: 'Bash', tool_input: { command } })
  expect(await expectSame(['hook', '--defer'], call('wc *.txt'))).toContain('"allow"')
  expect(await expectSame(['hook', '--defer'], call('make && cat .env > x'))).toContain('"deny"')
  expect(await expectSame(['hook', '--log'], call('rm x'))).toContain('"deny"')
  for (const line of ['list', 'test', 'replay', 'check rm', 'check --jsno', '--version'])
    await expectSame(line.split(' '))
  write(paths.project, '\n[deny]\npath = 1')
  await expectSame(['check', 'ls'])
})

test('it reads policies as people save them, and folds accents and case in a denied name', async () => {
  const { expectSame, write } = alone()
  const policy = '\uFEFFdeny.paths = ["Clé*"]\r\n[commands.tool]\r\noperands = { pattern = "v\\\\d+" }\r\n'
  const lines = ['cat CLE\u0301S', 'cat clef', 'tool v1', 'tool x']
    .map(command => JSON.stringify({ command }))
    .join('\n')
  write(ownPolicy, policy)
  expect((await expectSame(['check', '--jsonl'], lines)).match(/(?<="allowed":)\w+/g)).toEqual([
    'false',
    'true',
    'true',
    'false',
  ])
  write(ownPolicy, Buffer.from(policy, 'utf16le'))
  await expectSame(['check', '--jsonl'], lines)
})

test('it writes and trusts a policy, and installs itself', async () => {
  const { run, at, binary } = alone()
  for (const command of ['init', 'trust', 'untrust']) expect(await run(command)).toMatchObject({ exitCode: 0 })
  await run('install', 'claude')
  expect(readFileSync(at('home/.claude/settings.json'), 'utf8')).toContain(`"${binary} hook --defer"`)
})

test("it reads none of Bun's files, and no package, from the working directory", async () => {
  const { run, at } = alone({
    'project/bunfig.toml': 'preload = ["./planted.js"]',
    'project/planted.js': 'require("fs").writeFileSync("ran", "")',
    'project/.env': 'DTREE_ORGANISATION_POLICY=planted.toml',
    'project/.env.local': 'DTREE_ORGANISATION_POLICY=planted.toml',
    'project/planted.toml': '[commands.rm]\noperands = "path"',
    'project/node_modules/sh-syntax/main.wasm': 'broken',
    'project/package.json': '{',
    'project/tsconfig.json': '{',
  })
  expect(await run('check', 'rm a.txt')).toMatchObject({ exitCode: 1, stderr: '' })
  expect(await run('check', 'ls')).toMatchObject({ exitCode: 0, stderr: '' })
  expect(existsSync(at('project/ran'))).toBe(false)
})
