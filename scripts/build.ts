import { rm } from 'node:fs/promises'
import { pathToFileURL } from 'node:url'
import { type BuildOptions, build, type Plugin } from 'esbuild'
import { buildPlugin } from './build-plugin.ts'
import { buildTui } from './build-tui.ts'

/** Validates and merges the built-in tables now, so that a check only has to parse JSON. */
const inlineBuiltinPolicy: Plugin = {
  name: 'inline-builtin-policy',
  setup: bundler =>
    bundler.onLoad({ filter: /guard[\\/]policy[\\/]builtin(-layers)?\.ts$/ }, async ({ path }) => ({
      contents: Object.entries(await import(pathToFileURL(path).href))
        .map(([name, value]) => `export const ${name} = JSON.parse(${JSON.stringify(JSON.stringify(value))})`)
        .join('\n'),
    })),
}

await rm('dist', { recursive: true, force: true })
const options: BuildOptions = {
  entryPoints: {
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
// One CommonJS file, because starting Node's loader of ES modules and its chunks would add a fifth to a cold check.
await build({
  ...options,
  entryPoints: { 'dtree-guard': 'guard/cli/main.ts' },
  outExtension: { '.js': '.cjs' },
  format: 'cjs',
  splitting: false,
  define: { 'import.meta.url': '__filename' },
})
await buildTui(options)
await buildPlugin('dist/plugin')
