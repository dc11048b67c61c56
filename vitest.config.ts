import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts', 'fuzz/**/*.test.ts'],
    // These need the npm registry: `npm run test:install`.
    exclude: ['test/install/**', '**/node_modules/**'],
    globalSetup: 'test/support/build.ts',
    // Many tests start the real Claude Code, shells or tmux. These are limits on a hang, not on speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Those tests mostly wait, so even two cores can carry two.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    // A key can reach a terminal before its program listens. Only a missed screen is tried again, and the report says so.
    retry: { count: 1, condition: /^(?:Never|Still) on screen/ },
  },
})
