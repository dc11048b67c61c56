import { readdirSync } from 'node:fs'
import { bundleTests, type Case } from './collect.ts'

// A Stryker test runner that stays in one process. vitest starts a worker for each mutant, which takes 20 times as long.

const folders = ['shell', 'match', 'paths', 'languages']
const needProcesses = ['shells.test.ts']

function testFiles(): string[] {
  const inFolders = folders.flatMap(folder =>
    readdirSync(`test/guard/${folder}`)
      .filter(name => name.endsWith('.test.ts') && !needProcesses.includes(name))
      .map(name => `${folder}/${name}`),
  )
  return [...inFolders, 'judge.test.ts', 'tool-call.test.ts', 'limits.test.ts'].map(file => `test/guard/${file}`)
}

/** The instrumented code reads and writes this. */
type Switches = { activeMutant?: string; currentTestId?: string; mutantCoverage?: object }
const shared = globalThis as { __stryker__?: Switches }

function createRunner(): object {
  const load: () => Case[] = bundleTests(testFiles())
  return {
    capabilities: () => ({ reloadEnvironment: true }),

    async dryRun(): Promise<object> {
      const switches: Switches = {}
      shared.__stryker__ = switches
      const tests = []
      for (const [index, { name, run }] of load().entries()) {
        switches.currentTestId = String(index)
        const start = performance.now()
        await run()
        tests.push({ id: String(index), name, status: 0, timeSpentMs: performance.now() - start })
      }
      return { status: 'complete', tests, mutantCoverage: switches.mutantCoverage }
    },

    /** `testFilter` holds the tests that reach the mutant, and is missing where loading the code does. */
    async mutantRun({ activeMutant, testFilter }: { activeMutant: { id: string }; testFilter?: string[] }) {
      shared.__stryker__ = { activeMutant: activeMutant.id }
      const wanted = testFilter && new Set(testFilter)
      const ran: string[] = []
      try {
        for (const [index, { run }] of load().entries()) {
          if (wanted && !wanted.has(String(index))) continue
          ran.push(String(index))
          await run()
        }
        return { status: 'survived', nrOfTests: ran.length }
      } catch (error) {
        return { status: 'killed', killedBy: ran.slice(-1), failureMessage: String(error), nrOfTests: ran.length }
      }
    },
  }
}

export const strykerPlugins = [{ kind: 'TestRunner', name: 'in-process', factory: createRunner }]
