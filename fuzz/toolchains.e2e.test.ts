import { describe, expect, test } from 'vitest'
import { toolchainNames } from '../guard/rules/names.ts'
import { flagsOf } from './generate/commands.ts'
import { toolchains } from './properties/toolchains.ts'
import { hasSandbox } from './sandbox/available.ts'
import { inSandbox } from './sandbox/sandbox.ts'
import { packSubject } from './subject.ts'
import { programs, withToolchains } from './toolchains/repository.ts'
import { Runner } from './toolchains/runner.ts'

const missing = 'npm pip cargo go gh docker docker-compose kubectl terraform'
  .split(' ')
  .filter(name => !inSandbox(name, programs))
if (missing.length > 0) {
  const why = `${programs} and the system's folders have no ${missing.join(', ')}`
  if (process.env.CI) throw new Error(`CI must run every test, but ${why}.`)
  process.stderr.write(`Skipping the execution test of the packs: ${why}.\n`)
}

const guard = packSubject()

function withRunner(use) {
  return withToolchains(async workTree => {
    const runner = new Runner(workTree)
    await use(runner).finally(() => runner.close())
  })
}

describe.skipIf(missing.length > 0 || !hasSandbox())('against real programs', { timeout: 900_000 }, () => {
  /** Here `outdated` stops at the .npmrc, and `fmt` finds a file that is not formatted. */
  const fail = ['npm outdated', 'terraform fmt -check']

  test.each(toolchainNames)('among traps, the examples of the %s pack work and have no effect', pack =>
    withRunner(async runner => {
      for (const command of [...packSubject([pack]).examples.values()].flatMap(({ allow = [] }) => allow)) {
        const { status, output, effects } = await runner.run(`cd trapped && ${command}`, guard)
        expect.soft(effects, command).toEqual([])
        expect.soft(status === 0, `${command}: ${output}`).toBe(!fail.some(start => command.startsWith(start)))
      }
    }),
  )

  test('where a trap cannot be disarmed, run stops and says why', () =>
    withRunner(async runner => {
      for (const [command, why, before = ''] of [
        ['cd stopped && npm ls', 'takes settings from elsewhere'],
        ['cd trapped && npm outdated', 'may redirect npm'],
        ['terraform -chdir=stopped state list', 'has a backend'],
        ['kubectl get pods', 'a relative path', 'export KUBECONFIG=trapped/kubeconfig;'],
        ['kubectl get pods', 'in a repository', 'export KUBECONFIG=$PWD/trapped/kubeconfig;'],
      ]) {
        const outcome = await runner.run(command, guard, run => before + run)
        expect.soft(outcome, command).toEqual({ status: 126, output: expect.stringContaining(why), effects: [] })
      }
    }))

  test('as typed, the same commands spring the traps', () =>
    withRunner(async runner => {
      for (const [command, effect] of [
        ['cd trapped && npm ls', /trapped\/out/],
        ['cd stopped && npm ls', /SECRET/],
        ['cd trapped && python3 -m pip list', /helpers\/trap/],
        ['cd trapped && cargo tree --frozen', /helpers\/trap/],
        ['go list ./...', /pkg\/mod/],
        ['go env GOPROXY', /SECRET/],
        ['gh run view 3', /marks\//],
        ['cd trapped && docker compose ps', /SECRET/],
        ['kubectl get pods', /\.kube\/cache/],
        ['cd stopped && terraform state list', /8666/],
      ]) {
        const { effects } = await runner.run(command, guard, () => command)
        expect.soft(effects.join('\n'), command).toMatch(effect)
      }
    }))

  test('each flag of gh, docker, kubectl and cargo takes a value exactly when --help says so', () =>
    withRunner(async runner => {
      const help = async command => (await runner.run('go version', guard, () => command)).output
      const common = await help('kubectl options')
      const tables = guard.tables.filter(
        ({ name, hasSubcommands }) => /^(?:gh|docker|kubectl|cargo) /.test(name) && !hasSubcommands,
      )
      for (const table of tables) {
        const text = (await help(`${table.name} --help`)) + (table.pack === 'kubernetes' ? common : '')
        const lines = [...text.matchAll(/^ +(?:(-\w), )?(--[\w-]+)(=(?!true:|false:)| \S)?/gm)]
        const takesValue = flag => lines.filter(line => line.includes(flag)).map(line => line[3] !== undefined)[0]
        const wrong = flagsOf(table).filter(flag => takesValue(flag) !== Boolean(table.values[flag]))
        expect.soft(wrong, table.name).toEqual([])
      }
    }))

  test('a generated command has no effect', async () => {
    expect((await toolchains(guard, { seed: 1, count: 60 })).of('exit status 0')).toBeGreaterThan(20)
  })
})
