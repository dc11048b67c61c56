import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { type Lab, startLab } from '../../support/lab.ts'

async function doctor(lab: Lab, env = {}) {
  const { stdout, exitCode } = await lab.run('dtree', ['doctor'], { env })
  const rows = stdout.split('\n').map(line => /^(\w+) +(\w+) +(.*)/.exec(line) ?? [])
  return { exitCode, ...Object.fromEntries(rows.map(([, state, name, detail]) => [name, `${state}: ${detail}`])) }
}
const like = (pattern: RegExp) => expect.stringMatching(pattern)

test('doctor follows the plugin through each state that it can be in', async () => {
  const lab = await startLab({ script: () => '' })
  const hooks = join(lab.configDir, 'dtree-marketplace/plugin/hooks')
  expect(await doctor(lab)).toEqual({
    exitCode: 0,
    Node: like(/^ok: \d+\./),
    claude: like(/^ok: \d+\./),
    plugin: like(/^note: not installed/),
    policies: like(/^ok/),
    wall: like(/^ok: .* confines|^note: .*guard alone/),
    forks: like(/^ok/),
  })
  await lab.run('dtree', ['install'])
  expect(await doctor(lab)).toMatchObject({ exitCode: 0, plugin: like(/^ok.*dist\/engine\.js/) })
  appendFileSync(join(hooks, 'register.js'), '// older\n')
  expect(await doctor(lab)).toMatchObject({ exitCode: 1, plugin: like(/^FAIL.*another build/) })
  writeFileSync(join(hooks, '../location'), 'node\n/old/engine.js\n')
  expect(await doctor(lab)).toMatchObject({ exitCode: 1, plugin: like(/^FAIL.*another copy.*\/old\/engine\.js/) })
  rmSync(join(hooks, '../location'))
  expect(await doctor(lab)).toMatchObject({ exitCode: 1, plugin: like(/^FAIL.*older release.*Run dtree install/) })
  rmSync(join(lab.configDir, 'dtree-marketplace'), { recursive: true })
  expect(await doctor(lab)).toMatchObject({ exitCode: 1, plugin: like(/^FAIL.*Run dtree install/) })
  await lab.run('dtree', ['install'])
  await lab.run('claude', ['plugin', 'disable', 'decision-tree@dtree'])
  expect(await doctor(lab)).toMatchObject({ exitCode: 0, plugin: like(/^note: disabled/) })
}, 300_000)

test('doctor reports every failure, not only the first', async () => {
  const lab = await startLab({ script: () => '' })
  mkdirSync(join(lab.project, '.dtree'))
  writeFileSync(join(lab.project, '.dtree/policy.toml'), 'version = 1\n[deny\n')
  expect(await doctor(lab, { DTREE_CLAUDE: '/nowhere' })).toMatchObject({
    exitCode: 1,
    claude: like(/^FAIL.*not found.*\/nowhere/),
    policies: like(/^FAIL.*policy\.toml:2/),
    forks: like(/^note: not checked/),
  })
})
