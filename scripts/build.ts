import { rm } from 'node:fs/promises'
import { type BuildOptions, build, type Plugin } from 'esbuild'
import * as builtin from '../guard/policy/builtin.ts'
import { buildPlugin } from './build-plugin.ts'
import { tuiBuild } from './build-tui.ts'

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
const options: BuildOptions = {
  entryPoints: {
    'dtree-guard': 'guard/cli/main.ts',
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
}
await build(options)
await build(tuiBuild(options))
await buildPlugin('dist/plugin')
