import { readFile } from 'node:fs/promises'
import { resolve } from 'node:path'
import { type BuildOptions, type Plugin, transform } from 'esbuild'
import project from '../package.json' with { type: 'json' }

/** All that the first frame needs. Node takes several times as long to load these file by file. */
const bundled = ['commander', 'ink', 'react', 'string-width', 'wrap-ansi', 'zod']

const width = resolve('frontends/tui/app/width.ts')

const slimPackages: Plugin = {
  name: 'slim-packages',
  setup(bundler) {
    // React's developer tools are not installed.
    bundler.onLoad({ filter: /\bink.build.devtools\.js$/ }, () => ({ contents: '' }))
    // The largest file, and mostly long names.
    bundler.onLoad({ filter: /\breact-reconciler\.production\.js$/ }, async ({ path }) => ({
      contents: (await transform(await readFile(path, 'utf8'), { minify: true })).code,
    }))
    // Only a namespace import lets the unused parts of zod be left out.
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replace("import { z } from 'zod'", "import * as z from 'zod'"),
      loader: 'ts',
    }))
    // Ink's layout engine holds its wasm as a data URL. If it sees `fetch`, it loads Node's HTTP client to read that.
    bundler.onLoad({ filter: /\byoga-wasm-base64-esm\.js$/ }, async ({ path }) => ({
      contents: `let fetch, WebAssembly = { __proto__: globalThis.WebAssembly, instantiateStreaming: undefined }\n${await readFile(path, 'utf8')}`,
    }))
    // Everyone measures through width.ts, and string-width itself is set up only when that first needs it.
    bundler.onResolve({ filter: /^string-width$/ }, ({ importer, namespace }) => {
      if (namespace === 'lazy') return undefined
      return importer === width ? { path: 'string-width', namespace: 'lazy' } : { path: width }
    })
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, () => ({
      contents: "export default text => require('string-width').default(text)",
      resolveDir: '.',
    }))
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
    plugins: [...(shared.plugins ?? []), slimPackages],
  }
}
