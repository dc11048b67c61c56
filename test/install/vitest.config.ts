import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/install/*.test.ts'],
    // Each test downloads and builds. This is a limit on a hang, not on speed.
    testTimeout: 900_000,
  },
})
