import { defineConfig } from 'vitest/config'
import { BaseSequencer, type TestSpecification } from 'vitest/node'

/** A mutant's run ends at its first failure. vitest would start with the slowest file. */
class SlowestLast extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification): number => Number(/(?:check|limits)\.test\.ts$/.test(moduleId))
    return files.toSorted((a, b) => isSlow(a) - isSlow(b))
  }
}

// Every mutant runs these again, so they are only the tests that start no process and need no build.
export default defineConfig({
  test: {
    include: ['test/guard/{shell,match,paths,languages}/*.test.ts', 'test/guard/{judge,limits,tool-call}.test.ts'],
    exclude: ['**/shells.test.ts'],
    isolate: false,
    sequence: { sequencer: SlowestLast },
    testTimeout: 120_000,
  },
})
