import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    include: ['test/install/*.test.ts'],
    // Each test downloads and builds. These are limits on a hang, not on speed.
    testTimeout: 1_800_000,
    hookTimeout: 300_000,
  },
})
