import { describe, expect, test } from 'vitest'
import { labWithPlugin, press, prompt, startClaude } from '../../support/pane.ts'
import { expectSamePrefix } from '../../support/prefix.ts'
import { has } from '../../support/programs.ts'
import { asking, files, requestsOf, story } from '../../support/story.ts'
import { eventually } from '../../support/watch.ts'

const previews = { env: { CLAUDE_CODE_QUESTION_PREVIEW_FORMAT: 'markdown' } }
const said = lab => requestsOf(lab.model, 'main').map(({ prompt }) => prompt)

describe.skipIf(!has('tmux'))('answering', () => {
  test('Confirm sends what was shown, once: the answer, a note, the deeper choice and the findings', async () => {
    const lab = await labWithPlugin()
    const terminal = await startClaude(lab)
    await terminal.say('go')
    expect(await terminal.waitFor('o: Other')).not.toMatch(/● a|● b|Confirm/)
    await terminal.say('/explain a')
    expect(await terminal.waitFor('a: WAL')).not.toMatch(/● [ab]:/)
    await press(terminal, 'b', 'y: Confirm A…')
    await press(terminal, 'y', 'A read-only rehearsal of "SQLite"')
    await terminal.keys('j')
    await terminal.waitForGone('A read-only rehearsal')
    await press(terminal, 'j', 'A read-only rehearsal')
    await press(terminal, 'n', '⏎ add')
    await terminal.say('keep it small')
    await terminal.waitFor(/keep it small.*keep it small/s)
    await terminal.waitForGone('⏎ add')
    expect(said(lab)).toEqual(['go'])
    await terminal.keys('y')
    await terminal.waitFor('Heard:')
    await terminal.waitForGone('Your answer')
    await prompt(terminal, 'last')
    await eventually(() => said(lab)).toHaveLength(3)
    expect(said(lab)[2]).toBe('last')
    expect(said(lab)[1]?.replace(/^<.*>\n/s, '')).toBe(`SQLite

keep it small

Then, on "Which journal mode?": Rollback

A read-only rehearsal of "SQLite" found (nothing was changed): Outcome of SQLite.
- To change: src/db.ts (switch to SQLite)
- Checked: src/db.ts:2 one place names the driver
- Risks: Risk of SQLite
- Unknown: Unknown of SQLite`)
  })

  test('Edit fills the prompt and sends nothing; an own answer that looks like a command stays text', async () => {
    const lab = await labWithPlugin({ files: { ...files, 'secret.txt': 'the secret\n' } })
    const terminal = await startClaude(lab)
    await terminal.say('go')
    await terminal.waitFor('o: Other')
    await terminal.say('/explain')
    await terminal.waitFor('Esc: back')
    await press(terminal, 'b', 'p: Edit')
    await press(terminal, 'p', /❯\sPostgres/)
    await terminal.waitForGone('o: Other')
    expect(said(lab)).toEqual(['go'])
    await terminal.say(', then go')
    await terminal.waitFor(/w: Other questions.*o: Other/s)
    expect(said(lab)[1]).toMatch(/Postgres, then go$/)

    await terminal.say('/explain')
    await terminal.waitFor('Esc: back')
    await press(terminal, 'o', '⏎ add')
    await terminal.say('/clear @secret.txt "it\'s"')
    await terminal.waitFor('c: /clear')
    await terminal.waitForGone('⏎ add')
    await press(terminal, 'y', 'My answer: /clear')
    await press(terminal, 'y', 'Heard:')
    expect(said(lab)[2]).toMatch(/My answer: \/clear @secret\.txt "it's"$/)
    expect(JSON.stringify(lab.model.requests)).not.toContain('the secret')
  })

  test('AskUserQuestion: several questions, a preview, multi-select and free text, explored while it waits', async () => {
    const ask = asking({ preview: 'open("a.db")\n  .then(run)' })
    const lab = await labWithPlugin({
      script: story({ main: request => (request.prompt === 'ask' ? ask(request) : undefined) }),
    })
    const terminal = await startClaude(lab, previews)
    // The host saves its tool list only after a first reply, and without it no fork can share the prefix.
    await terminal.say('hello')
    await terminal.waitFor('Heard: hello')
    await terminal.say('ask')
    const screen = await terminal.waitFor('Pro of SQLite')
    expect(screen).toMatch(/1: ☐ ‹Storage› {2}2: ☐ Extras.*one file.*│ open\("a\.db"\).*│ {3}\.then\(run\)/s)
    expect(screen).not.toContain('Type something else')
    await press(terminal, 'a', 'x: Explore A')
    await press(terminal, 'x', 'explored: Outcome of SQLite')
    expectSamePrefix(requestsOf(lab.model, 'main')[1], requestsOf(lab.model, 'explore')[0])
    await press(terminal, 'y', 'Every question needs an answer')
    await press(terminal, '2', /Pick any number.*in memory today/s)
    for (const shown of ['☒ a', '☒ b', '☒ c', '☐ b']) await press(terminal, shown.slice(-1), `${shown}:`)
    await press(terminal, 'o', '⏎ add')
    await terminal.say('Tracing')
    await terminal.waitFor('d: Tracing')
    await terminal.waitForGone('⏎ add')
    await press(terminal, 'y', '→ Auth, Metrics, Tracing')
    expect(requestsOf(lab.model, 'main')).toHaveLength(2)
    await press(terminal, 'y', 'Result:')
    const result = requestsOf(lab.model, 'main')[2]?.toolResults[0]?.text
    for (const part of [
      '"Which database?"="SQLite (Recommended)"',
      'open("a.db")',
      'Outcome of SQLite',
      '"Which extras?"="Auth, Metrics, Tracing"',
    ]) {
      expect(result).toContain(part)
    }
    await terminal.waitForGone('Your answer')
  })

  test.each([
    ['on Escape', 200, {}],
    ['where the pane cannot be placed', 80, {}],
    ['with automatic opening off', 200, { autoOpen: false }],
  ])('the native dialog appears %s', async (name, columns, options) => {
    const lab = await labWithPlugin({ script: story({ main: asking() }), options })
    const terminal = await startClaude(lab, { columns })
    await terminal.say('ask')
    if (name === 'on Escape') {
      await terminal.waitFor(/Pro of SQLite.*own dialog/s)
      await terminal.keys('Escape')
    }
    await terminal.waitFor('Type something else')
    expect(requestsOf(lab.model, 'explain').length > 0).toBe(name === 'on Escape')

    expect(requestsOf(lab.model, 'main')).toHaveLength(1)
  })
})
