import { defineConfig } from 'vitest/config'

// Every mutant runs these again, so they are only the tests that start no process and need no build.
export default defineConfig({
  test: {
    include: ['test/guard/{shell,match,paths,languages}/*.test.ts', 'test/guard/{judge,limits,tool-call}.test.ts'],
    exclude: ['**/shells.test.ts', '**/render-git.test.ts'],
    isolate: false,
    testTimeout: 120_000,
  },
})
