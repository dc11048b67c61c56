import { readFile } from 'node:fs/promises'
import { resolve } from 'node:path'
import { type BuildOptions, type Plugin, transform } from 'esbuild'
import project from '../package.json' with { type: 'json' }

// All of this is for the time to the first frame, which `npm run bench -- first-frame` measures.
// An edit that no longer matches its package costs only that time.

/** Node takes several times as long to load these file by file. */
const bundled = ['commander', 'execa', 'ink', 'react', 'string-width', 'zod']

const edits: [file: RegExp, edit: (code: string) => string | Promise<string>][] = [
  // React's developer tools are not installed.
  [/\bink.build.devtools\.js$/, () => ''],
  // The largest file, and mostly long names.
  [/\breact-reconciler\.production\.js$/, async code => (await transform(code, { minify: true })).code],
  // Ink's layout engine holds its wasm as a data URL, and would load Node's HTTP client to read that.
  [/\byoga-wasm-base64-esm\.js$/, code => code.replace(/typeof (?:fetch|WebAssembly\.instantiateStreaming)\b/g, '""')],
  // Ink calls this for every cell, and nearly every cell looks like the one before.
  [
    /\bansi-tokenize.build.diff\.js$/,
    code =>
      code.replace(
        'function diffAnsiCodes(from, to) {',
        '$& if (from.length === to.length && from.every((code, at) => code === to[at])) return [];',
      ),
  ],
  // Only a namespace import lets the unused parts of zod be left out.
  [/\.ts$/, code => code.replace("import { z } from 'zod'", "import * as z from 'zod'")],
]

/** Small modules that stand between the code and a package. */
const wrappers: Record<string, string> = {
  // Ink too measures through width.ts, and this is set up only when that first needs it.
  'string-width': "export default text => require('string-width').default(text)",
  // Compiling a schema costs more than it saves on the few records that a start reads.
  zod: "import { config } from 'zod'; config({ jitless: true }); export * from 'zod'",
}

const fastStart: Plugin = {
  name: 'fast-start',
  setup(bundler) {
    const width = resolve('frontends/tui/app/width.ts')
    for (const [filter, edit] of edits) {
      bundler.onLoad({ filter }, async ({ path }) => ({
        contents: await edit(await readFile(path, 'utf8')),
        loader: 'default',
      }))
    }
    bundler.onResolve({ filter: /^(?:string-width|zod)$/ }, ({ path, importer, namespace }) => {
      if (namespace === 'wrapper') return undefined
      return path === 'string-width' && importer !== width ? { path: width } : { path, namespace: 'wrapper' }
    })
    bundler.onLoad({ filter: /./, namespace: 'wrapper' }, ({ path }) => ({ contents: wrappers[path], resolveDir: '.' }))
  },
}

/** The `dtree` command is built like the others, but with its packages inside. */
export function tuiBuild(shared: BuildOptions): BuildOptions {
  return {
    ...shared,
    entryPoints: { dtree: 'frontends/tui/main.ts' },
    packages: 'bundle',
    external: Object.keys(project.dependencies).filter(name => !bundled.includes(name)),
    define: { 'process.env.NODE_ENV': '"production"' },
    // Names and short lines stay, so that a stack trace can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    // The CommonJS packages require Node's own modules.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'\nconst require = requireFrom(import.meta.url)",
    },
    plugins: [...(shared.plugins ?? []), fastStart],
  }
}
