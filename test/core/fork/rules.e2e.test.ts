import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { startLab } from '../../support/lab.ts'
import { labWithPlugin, prompt, startClaude } from '../../support/pane.ts'
import { expectSamePrefix } from '../../support/prefix.ts'
import { has } from '../../support/programs.ts'
import { bash, files, report, requestsOf, story } from '../../support/story.ts'

const project = { ...files, 'vault/a.txt': 'MARK one\n', 'drafts/b.txt': 'MARK two\n', 'open.txt': 'MARK open\n' }
const read = (path: string) => ({ name: 'Read', input: { file_path: path } })

/** A fork that makes these calls one after another. */
const exploring = (calls: () => { name: string; input: Record<string, unknown> }[]) =>
  story({ explore: ({ round }) => (calls()[round] ? { tools: [calls()[round]] } : JSON.stringify(report('SQLite'))) })

const toldToFork = lab =>
  requestsOf(lab.model, 'explore').flatMap(({ toolResults }) => toolResults.map(({ text }) => text))
const containing = (texts: string[]) => texts.map(text => expect.stringContaining(text))

function write(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
}

test("a fork keeps the rules in the user's settings, and its report lists what Claude Code denied", async () => {
  const calls = (): [object, string][] => [
    [bash('ls && git status --short'), 'ask rule Bash(git status *)'],
    [bash('git --no-pager log'), 'deny rule Bash(git log:*)'],
    [bash('git log'), 'has been denied'],
    [read(join(lab.project, 'vault/a.txt')), 'denied by your permission settings'],
    [bash('xxd vault/a.txt'), 'deny rule Read(./vault/**)'],
    [bash('cat drafts/b.txt'), 'ask rule Read(/drafts/**)'],
    [read(join(lab.project, 'drafts/b.txt')), 'ask rule Read(/drafts/**)'],
    [bash('grep -r MARK .'), 'MARK open'],
    [bash(`cat ${lab.home}/added/c`), 'from added'],
    [read(`${lab.home}/notes/d`), 'from notes'],
    [bash(`cat ${lab.home}/other/e`), 'Refused'],
  ]
  const lab = await startLab({
    script: exploring(() => calls().map(([call]) => call)),
    files: { ...project, '.claude/settings.json': '{"permissions":{"ask":["Read(/drafts/**)"]}}' },
    settings: {
      permissions: {
        deny: ['Bash(git log:*)', 'Read(./vault/**)'],
        ask: ['Bash(git status *)'],
        allow: ['Bash(*)', 'Read(~/notes/**)'],
        additionalDirectories: ['~/added'],
      },
    },
  })
  for (const path of ['added/c', 'notes/d', 'other/e']) write(join(lab.home, path), `from ${dirname(path)}`)
  const session = await lab.converse('go')
  const { stdout, stderr } = await lab.run('dtree', ['explore', 'a', '--session', session])
  expect(toldToFork(lab), stderr).toEqual(containing(calls().map(([, expected]) => expected)))
  expect(JSON.stringify(lab.model.requests)).not.toMatch(/MARK (?:one|two)|from other/)
  expect(stdout.replace(/\s+/g, ' ')).toMatch(
    /git --no-pager log.*git log.*Claude Code: Permission.*vault\/a.txt.*Claude Code: File/,
  )
})

test('a settings file that Claude Code drops still denies, and one that cannot be read stops the fork', async () => {
  const lab = await startLab({ script: exploring(() => [bash('cat vault/a.txt')]), files: project })
  const session = await lab.converse('go')
  const local = join(lab.project, '.claude/settings.local.json')
  write(local, '{"permissions":{"deny":["Read(./vault/**)"],}}')
  const broken = await lab.run('dtree', ['explore', 'a', '--session', session])
  expect([broken.exitCode, broken.stderr]).toEqual([
    1,
    expect.stringContaining('settings.local.json is not valid JSON'),
  ])

  write(local, '{"cleanupPeriodDays":"never","permissions":{"deny":["Read(./vault/**)"]}}')
  await lab.run('dtree', ['explore', 'a', '--session', session])
  expect(toldToFork(lab)).toEqual([expect.stringMatching(/deny rule|denied/)])
})

test.skipIf(!has('tmux'))("from the pane, a fork has its parent's flags and its parent's prefix", async () => {
  const calls = (): [object, string][] => [
    [bash('git log'), 'has been denied'],
    [bash('xxd vault/a.txt'), 'deny rule Read(./vault/**)'],
    [bash('wc -l open.txt'), 'ask rule Bash(wc:*)'],
    [bash(`xxd ${lab.home}/flags/private`), 'deny rule Read(/private)'],
    [bash(`cat ${lab.home}/flags/public`), 'from public'],
    [read(`${lab.home}/added/c`), 'from added'],
  ]
  const lab = await labWithPlugin({ script: exploring(() => calls().map(([call]) => call)), files: project })
  const folder = join(lab.home, 'flags')
  for (const name of ['private', 'public']) write(join(folder, name), `from ${name}`)
  write(
    join(folder, 'settings.json'),
    '{"permissions":{"ask":["Bash(wc:*)"],"deny":["Read(/private)","Write"],"additionalDirectories":["~/added"]}}',
  )
  const answers = JSON.parse(readFileSync(join(lab.configDir, '.claude.json'), 'utf8'))
  answers.projects[folder] = { hasTrustDialogAccepted: true }
  write(join(lab.configDir, '.claude.json'), JSON.stringify(answers))
  write(join(lab.home, 'added/c'), 'from added')
  const terminal = await startClaude(lab, {}, [
    ...['--settings', join(folder, 'settings.json'), '--add-dir', folder],
    ...['--disallowedTools', 'Bash(git log:*)', 'Read(./vault/**)', 'Edit', 'WebFetch'],
  ])
  await terminal.say('go')
  await terminal.waitFor('Meaning of SQLite')
  await prompt(terminal, '/explain a')
  await terminal.waitFor('refused $ git log')
  await terminal.click('Guard')
  await terminal.waitFor('Claude Code: Permission to use Bash')
  expect(toldToFork(lab)).toEqual(containing(calls().map(([, expected]) => expected)))
  expectSamePrefix(requestsOf(lab.model, 'main').at(-1), requestsOf(lab.model, 'explore')[0])
})
