import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startLab } from '../../support/lab.ts'
import { has } from '../../support/programs.ts'

test('the real Claude Code runs a scripted tool round and resumes', async () => {
  const lab = await startLab({
    files: { 'notes/a.txt': 'the content of a\n' },
    script: ({ prompt, round }) =>
      prompt === 'Read it' && round === 0
        ? { tools: [{ name: 'Bash', input: { command: 'cat notes/a.txt' } }] }
        : `Replied to ${prompt}`,
  })
  const session = await lab.converse('Read it')
  expect(await lab.converse('Again', { resume: session })).toBe(session)

  expect(lab.model.requests).toMatchObject([
    { prompt: 'Read it', round: 0, toolResults: [] },
    { prompt: 'Read it', round: 1, toolResults: [{ text: 'the content of a', isError: false }] },
    { prompt: 'Again', round: 0, toolResults: [] },
  ])
  expect(readFileSync(lab.transcript(session), 'utf8')).toContain('Replied to Again')
})

test.skipIf(!has('tmux'))('the real Claude Code runs in a terminal, with no first-run dialog', async () => {
  const lab = await startLab({ script: ({ prompt }) => `Replied to ${prompt}` })
  const terminal = await lab.terminal(['claude', '--permission-mode', 'manual'], { columns: 100, rows: 30 })
  await terminal.waitFor('❯')
  await terminal.say('hello;')
  await terminal.waitFor('Replied to hello;')

  expect(lab.model.requests.map(({ prompt }) => prompt)).toEqual(['hello;'])
  await expect(terminal.waitFor('absent', 0)).rejects.toThrow(/Never on screen: absent.*Replied to/s)
})

test.skipIf(!has('tmux'))('a terminal clicks by column after wide letters, and resizes', async () => {
  const lab = await startLab({ script: () => '' })
  const echo = `process.stdin.setRawMode(true).on('data', data => console.log(JSON.stringify(String(data))))
    process.stdout.on('resize', () => console.log('size', ...process.stdout.getWindowSize()))
    console.log('日本 Go', process.pid)`
  const terminal = await lab.terminal(['node', '-e', echo])
  await terminal.click('Go')
  expect(await terminal.waitFor('[<0;6;1m')).toContain(`Go ${terminal.pid}`)
  await terminal.resize(80, 24)
  await terminal.waitFor('size 80 24')
})
