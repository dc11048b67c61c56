import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { cli, scratch } from '../policy/scratch.ts'

const claude = 'home/.claude/settings.json'

test('a linked file keeps its link, mode, BOM and line ends, and comes back byte for byte', async () => {
  const text = '\uFEFF{\r\n\t"model": "é" // mine\r\n}'
  const { run, at } = scratch({ 'dotfiles/claude.json': text })
  mkdirSync(at('home/.claude'), { recursive: true })
  symlinkSync('../../dotfiles/claude.json', at(claude))
  chmodSync(at(claude), 0o660)
  expect((await run(['install', 'claude'])).stdout).toContain(`Put the hook in ${at(claude)}`)
  expect(readFileSync(at(claude), 'utf8')).toMatch(/^\uFEFF{\r\n\t"model": "é", \/\/ mine\r\n\t"hooks": {\r\n\t\t"Pre/)
  expect(await run(['install', 'claude'])).toMatchObject({
    stdout: expect.stringContaining('already'),
    stderr: 'note: the hook will not run while the file has comments, which the agent cannot read',
  })
  expect((await run(['uninstall', 'claude'])).stdout).toContain('Took the hook out')
  expect(readFileSync(at(claude), 'utf8')).toBe(text)
  expect([lstatSync(at(claude)).isSymbolicLink(), statSync(at(claude)).mode & 0o777]).toEqual([true, 0o660])
})

test.each([
  ['claude', 'CLAUDE_CONFIG_DIR', 'settings.json', 'without a prompt'],
  ['codex', 'CODEX_HOME', 'hooks.json', 'cannot approve'],
  ['gemini', 'GEMINI_CLI_HOME', '.gemini/settings.json', 'cannot approve'],
])('%s: only install makes a file, where %s says', async (agent, variable, file, note) => {
  const { run, at } = scratch()
  const env = { [variable]: at('chosen') }
  expect(await run(['uninstall', agent], { env })).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('is not in'),
  })
  expect(existsSync(at('chosen'))).toBe(false)
  expect((await run(['install', agent], { env })).stdout).toContain(note)
  expect(JSON.parse(readFileSync(at(`chosen/${file}`), 'utf8'))).toHaveProperty('hooks')
})

test.each<[string, string | Buffer]>([
  ['line 2 is not valid JSON: comma expected', '{\n"a": 1 "b": 2}'],
  ['it is not a JSON object', '[]'],
  ['"hooks" is not an object', '{"hooks": []}'],
  ['"hooks.PreToolUse" is not a list', '{"hooks": {"PreToolUse": {}}}'],
  ['it is not UTF-8', Buffer.from('\uFEFF{}', 'utf16le')],
  ['it is over the limit', `{}${' '.repeat(2 ** 20)}`],
])('a file is left alone where %s', async (cause, content) => {
  const { run, at } = scratch({ [claude]: content })
  const stderr = expect.stringContaining(`${at(claude)} is unchanged: ${cause}`)
  expect(await run(['install', 'claude'])).toMatchObject({ exitCode: 2, stderr })
  expect(readFileSync(at(claude)).equals(Buffer.from(content))).toBe(true)
})

test('a write that fails half-way loses nothing', async () => {
  const text = JSON.stringify({ note: 'a'.repeat(5000) })
  const { at, env } = scratch({ [claude]: text })
  const limited = ['-c', 'ulimit -f 2; trap "" XFSZ; exec "$@"', 'sh', process.execPath, cli, 'install', 'claude']
  const result = await execa('sh', limited, { env, extendEnv: false, reject: false })
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('is unchanged') })
  expect(readFileSync(at(claude), 'utf8')).toBe(text)
})

test.each(['install', 'install cursor', 'uninstall claude codex', 'hook --agent codex'])('%s exits 2', async line => {
  expect(await scratch().run(line.split(' '), { input: '' })).toMatchObject({ exitCode: 2, stdout: '' })
})
