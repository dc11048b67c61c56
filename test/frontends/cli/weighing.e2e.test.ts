import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { type Lab, startLab } from '../../support/lab.ts'
import { has } from '../../support/programs.ts'
import {
  asking,
  bash,
  conclusion,
  decision,
  files,
  judged,
  labelOf,
  nextDecision,
  report,
  requestsOf,
  story,
} from '../../support/story.ts'
import { eventually } from '../../support/watch.ts'

const explore = request => JSON.stringify(report(labelOf(request), judged(labelOf(request))))

const jsonIn =
  (lab: Lab) =>
  async (...args: string[]) => {
    const { stdout, stderr, exitCode } = await lab.run('dtree', [...args, '--json'])
    expect(exitCode, stderr).toBe(0)
    return JSON.parse(stdout)
  }

test('reports, what matters and follow-ups go into a conclusion, which is paid for once and runs no tool', async () => {
  const conclude = ({ round }) => (round === 0 ? { tools: [bash('cat README.md')] } : undefined)
  const lab = await startLab({ script: story({ explore, conclude }), files })
  const json = jsonIn(lab)
  const last = kind => requestsOf(lab.model, kind).at(-1)
  await lab.converse('go')
  expect(await lab.run('dtree', ['conclude'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/no report/),
  })
  expect((await lab.run('dtree', ['ask', 'a', 'Why?'])).stderr).toContain('Explore it first')
  expect(lab.model.requests).toHaveLength(1)

  expect(await json('explore', 'a')).toMatchObject({
    fit: { level: 'blocked' },
    changes: [
      { applies: true, diff: expect.stringContaining("\n+export const driver = 'SQLite'") },
      { applies: false },
    ],
  })
  expect(await json('conclude')).toEqual({ ...conclusion(), changed: true, unexplored: ['Postgres'] })
  expect(last('conclude').prompt).toContain('"claim":"there is a pool","verified":false')
  expect(last('conclude').toolResults).toEqual([{ isError: true, text: expect.stringContaining('no tool is used') }])
  const paid = lab.model.requests.length
  await json('conclude')
  expect(lab.model.requests).toHaveLength(paid)

  await json('explore', 'b', '--given', 'Two replicas', '--given', 'No new bill')
  expect(last('explore').prompt).toContain('matters: ["Two replicas","No new bill"]')
  expect((await json('explore', 'a')).madeWithout).toEqual(['Two replicas', 'No new bill'])
  expect(await json('ask', 'b', 'What else?')).toMatchObject({ evidence: [{ verified: true }, { verified: false }] })
  await json('ask', 'b', 'And then?')
  expect(JSON.stringify(last('ask').body.messages)).toMatch(/Outcome of Postgres.*What else\?.*And then\?.*No new bill/)

  writeFileSync(join(lab.project, 'README.md'), 'rewritten\n')
  expect((await json('conclude')).unexplored).toEqual([])
  expect(last('conclude').prompt).toMatch(/Two replicas.*"stale":true.*What else\?.*And then\?/s)
  expect((await lab.run('git', ['status', '--short'])).stdout).toBe(' M README.md')
}, 300_000)

test('a pick that is no option is repaired, or else refused and never shown', async () => {
  let repaired = 'Redis'
  const script = story({
    explore,
    conclude: () => JSON.stringify(conclusion({ pick: 'Redis' })),
    repair: () => JSON.stringify(conclusion({ pick: repaired })),
  })
  const lab = await startLab({ script, files })
  await lab.converse('go')
  await jsonIn(lab)('explore', 'b')
  const { exitCode, stdout, stderr } = await lab.run('dtree', ['conclude'])
  expect({ exitCode, stdout }).toEqual({ exitCode: 1, stdout: '' })
  expect(stderr).toContain('must be null or one of ["SQLite","Postgres"]')
  repaired = 'postgres'
  expect((await jsonIn(lab)('conclude')).pick).toBe('Postgres')
})

test('a change to a denied file tells nothing of it to the user or the model', async () => {
  const denied = { '.env': 'KEY=1\nCANARY_1\n', 'private/notes.txt': 'KEY=1\nCANARY_2\n' }
  const changes = Object.keys(denied).flatMap(path =>
    ['KEY=1', 'KEY=2'].map(before => ({ path, what: 'guess', before, after: 'KEY=' })),
  )
  const lab = await startLab({
    script: story({ explore: () => JSON.stringify(report('SQLite', { changes })) }),
    files: { ...files, ...denied },
    settings: { permissions: { deny: ['Read(./private/**)'] } },
  })
  await lab.converse('go')
  const problem = 'a fork cannot read this path'
  expect((await jsonIn(lab)('explore', 'a')).changes).toEqual(
    changes.map(each => ({ ...each, applies: false, problem })),
  )
  await jsonIn(lab)('conclude')
  expect(JSON.stringify(lab.model.requests)).not.toContain('CANARY')
  expect((await lab.run('grep', ['-r', 'CANARY', lab.env.XDG_STATE_HOME])).exitCode).toBe(1)
})

test('one call finds each decision of a reply, and a fork is told what is picked in the other', async () => {
  const explain = () => JSON.stringify({ ...decision, more: [nextDecision] })
  const lab = await startLab({ script: story({ explain, explore }), files })
  const json = jsonIn(lab)
  await lab.converse('go')
  expect(await json('explain', '--question', '2')).toEqual(nextDecision)
  expect(await json('explain')).toEqual({ ...decision, more: [nextDecision] })
  expect(requestsOf(lab.model, 'explain')).toHaveLength(1)
  expect((await lab.run('dtree', ['explain', '--question', '3'])).stderr).toContain('must be one of: 1, 2')

  expect((await json('explore', 'a', '--question', '2', '--picked', '1.b')).label).toBe('WAL')
  expect(lab.model.requests.at(-1).prompt).toContain('[{"question":"Which database?","picked":"Postgres"}]')
  expect((await lab.run('dtree', ['explore', 'a+b'])).stderr).toContain('Only the options of a multi-select')
})

test.skipIf(!has('tmux'))(
  'AskUserQuestion: only the question asked for is explained, and a set is explored',
  async () => {
    const lab = await startLab({ script: story({ main: asking(), explore }), files })
    const json = jsonIn(lab)
    const terminal = await lab.terminal(['claude', '--permission-mode', 'manual'])
    await terminal.waitFor('for shortcuts')
    await terminal.say('go')
    await terminal.waitFor('a server')
    await eventually(async () => (await lab.run('dtree', ['explain'])).exitCode).toBe(0)

    expect((await json('explain')).more).toMatchObject([{ question: 'Which extras?', multiSelect: true }])
    expect((await lab.run('dtree', ['explain'])).stdout).toMatch(/Which database.*Which extras/s)
    const runs = await lab.run('grep', ['-rh', '"type":"queued"', lab.env.XDG_STATE_HOME])
    expect(runs.stdout.split('\n').map(line => JSON.parse(line).key)).toEqual(['1'])
    expect(requestsOf(lab.model, 'explain').map(({ prompt }) => prompt.includes('Which extras?'))).toEqual([false])
    expect(await json('explore', 'c+a', '--question', '2')).toMatchObject({ option: 'a+c', label: 'Auth, Metrics' })
    expect(lab.model.requests.at(-1).prompt).toContain('taken together')
  },
)
