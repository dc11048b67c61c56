import { rm } from 'node:fs/promises'
import { build, type Plugin } from 'esbuild'
import * as builtin from '../guard/policy/builtin.ts'
import { buildPlugin } from './build-plugin.ts'

/** Validates and merges the built-in tables now, so that a check only has to parse JSON. */
const inlineBuiltinPolicy: Plugin = {
  name: 'inline-builtin-policy',
  setup: bundler =>
    bundler.onLoad({ filter: /guard[\\/]policy[\\/]builtin\.ts$/ }, () => ({
      contents: Object.entries(builtin)
        .map(([name, value]) => `export const ${name} = JSON.parse(${JSON.stringify(JSON.stringify(value))})`)
        .join('\n'),
    })),
}

await rm('dist', { recursive: true, force: true })
await build({
  entryPoints: {
    'dtree-guard': 'guard/cli/main.ts',
    dtree: 'frontends/tui/main.ts',
    engine: 'frontends/plugin/engine/main.ts',
    guard: 'guard/index.ts',
    core: 'core/index.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
  plugins: [inlineBuiltinPolicy],
  logLevel: 'warning',
})
await buildPlugin('dist/plugin')
