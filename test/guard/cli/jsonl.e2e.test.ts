import { once } from 'node:events'
import { Readable } from 'node:stream'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { readLines } from '../../../guard/lines.ts'
import { cli, paths, scratch } from '../policy/scratch.ts'

const ls = '{"command":"ls"}'
const outcomes = (stdout: string) =>
  stdout
    .split('\n')
    .map(line => JSON.parse(line))
    .map(each => each.allowed || each.code)

test('each line gets its own answer, however bad', async () => {
  const bad = ['nonsense', '', 'null', '[]', '{"command":1}', '{"command":"ls \xff"}']
  const input = Buffer.from([`\xef\xbb\xbf${ls}\r`, ...bad, '{"command":"rm f","id":1}', ls].join('\n'), 'latin1')
  const { stdout, exitCode } = await scratch().run(['check', '--jsonl'], { input })
  expect([outcomes(stdout), exitCode]).toEqual([[true, ...bad.map(() => 'input'), 'program', true], 0])
  expect(stdout).toContain('line 2: it is not JSON')
})

test('a line is answered before the next is sent', async () => {
  const child = scratch().run(['check', '--jsonl'])
  child.stdin.write(`${ls}\n`)
  expect(String((await once(child.stdout, 'data'))[0])).toContain('"allowed":true')
  child.stdin.end()
  expect((await child).exitCode).toBe(0)
})

test('a line of 400 MB is not held in memory', async () => {
  const { cwd, env } = scratch()
  const megabyte = Buffer.alloc(2 ** 20, 'a')
  const input = Readable.from([...Array(400).fill(megabyte), `\n${ls}\n`], { objectMode: false })
  const report = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))'
  const { stdout, stderr } = await execa(process.execPath, ['--import', report, cli, 'check', '--jsonl'], {
    cwd,
    env,
    input,
  })
  expect(outcomes(stdout)).toEqual(['input', true])
  expect(Number(stderr) / 1024).toBeLessThan(300)
})

test('the limit holds to the byte, wherever chunks end', async () => {
  const chunks = ['ab', 'c\nabc', 'd\n\na', 'b'].map(chunk => Buffer.from(chunk))
  const lines = (await Readable.from(readLines(Readable.from(chunks), 3)).toArray()).flat()
  expect(lines.map(line => line?.toString())).toEqual(['abc', undefined, '', 'ab'])
})

test('under a broken policy every line is refused, and the exit is 2', async () => {
  const { stdout, exitCode } = await scratch({ [paths.user]: '[' }).run(['check', '--jsonl'], {
    input: `${ls}\n${ls}\n`,
  })
  expect([outcomes(stdout), exitCode]).toEqual([['policy', 'policy'], 2])
})

test('a reader that leaves ends it quietly', async () => {
  const { cwd, env } = scratch()
  const script = `yes '${ls}' 2>/dev/null | node "$0" check --jsonl | head -n 1`
  const { stdout, stderr } = await execa('sh', ['-c', script, cli], { cwd, env })
  expect([outcomes(stdout), stderr]).toEqual([[true], ''])
})

test("a line's cwd brings that folder's policy and files, and its id comes back", async () => {
  const { run, at } = scratch({
    'project/a.txt': '',
    'other/b.txt': '',
    'other/.dtree/policy.toml': 'deny.commands = ["ls"]',
  })
  const lines = [
    { id: 0, command: 'cat *.txt' },
    { id: 'b', command: 'cat *.txt', cwd: at('other') },
    { id: { n: [1] }, command: 'ls', cwd: '../other' },
    { id: null, command: 'ls', cwd: 7 },
    { command: 'ls' },
  ]
  const input = lines.map(line => JSON.stringify(line)).join('\n')
  const { stdout } = await run(['check', '--jsonl', '--spell-out'], { input })
  const verdicts = stdout.split('\n').map(line => JSON.parse(line))
  expect(verdicts.map(({ id }) => id)).toEqual(lines.map(({ id }) => id))
  expect(verdicts.map(each => each.spelled ?? each.code ?? true)).toEqual([
    'cat a.txt',
    'cat b.txt',
    'denied',
    'input',
    true,
  ])
})

test.each([
  [[], 'glob'],
  [['--spell-out'], 'cat .env.example'],
  [['--fork'], 'cat .env.example'],
])('check --json %j on a glob gives %s', async (flags, result) => {
  const { stdout } = await scratch({ 'project/.env.example': '' }).run(['check', '--json', ...flags, 'cat .e*'])
  const { spelled, code } = JSON.parse(stdout)
  expect(spelled ?? code).toBe(result)
})
