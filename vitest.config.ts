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
  },
})
