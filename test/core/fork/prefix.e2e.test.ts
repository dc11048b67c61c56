import { expect, test } from 'vitest'
import { startLab } from '../../support/lab.ts'
import { expectSamePrefix } from '../../support/prefix.ts'
import { has } from '../../support/programs.ts'
import { bash, files, question, requestsOf, story } from '../../support/story.ts'

test.skipIf(!has('tmux'))(
  "a fork's first request starts with its parent's, on a first turn and a later one",
  async () => {
    const main = ({ prompt, round }) => (prompt.includes('later') && round === 0 ? { tools: [bash('ls')] } : question)
    const lab = await startLab({ script: story({ main }), files })
    const terminal = await lab.terminal([
      'claude',
      '--permission-mode',
      'manual',
      '--model',
      'sonnet',
      '--effort',
      'high',
    ])
    await terminal.waitFor('for shortcuts')
    for (const [turn, prompt] of ['first', 'SQLite, later'].entries()) {
      await terminal.say(prompt)
      await terminal.waitFor(new RegExp(`(?:· done.*){${turn + 1}}`, 's'))
      const from = lab.model.requests.length
      const { exitCode, stderr } = await lab.run('dtree', ['explore', 'a.b'])
      expect(exitCode, stderr).toBe(0)

      const [explaining, exploring, reporting, deeper] = lab.model.requests.slice(from)
      const parent = requestsOf(lab.model, 'main').at(-1)
      expectSamePrefix(parent, explaining)
      expectSamePrefix(parent, exploring)
      expectSamePrefix(reporting, deeper)
      expect(JSON.stringify(exploring?.body.messages.slice(parent?.body.messages.length))).toContain(question)
    }
    await lab.run('dtree', ['conclude'])
    expectSamePrefix(requestsOf(lab.model, 'main').at(-1), requestsOf(lab.model, 'conclude')[0])
  },
)
