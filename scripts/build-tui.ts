import { readFile, writeFile } from 'node:fs/promises'
import { createRequire, isBuiltin } from 'node:module'
import { resolve } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import { Script } from 'node:vm'
import { type BuildOptions, build, type Plugin, transform } from 'esbuild'
import { unicodeEscape } from '../guard/printable.ts'

// All of this is for the time to start, which `npm run bench` measures in `first-frame` and `explore`.
// An edit that no longer matches its package costs only that time.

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
  // execa does not use this table, so it can be left out.
  [
    /\bhuman-signals.build.src.main\.js$/,
    code => code.replace('=getSignalsByNumber()', '=/* @__PURE__ */ getSignalsByNumber()'),
  ],
  // Naming the standard input opens it, and that can wait until a child has been started.
  [
    /\bexeca.lib.utils.standard-stream\.js$/,
    code => code.replace(/\[process\.stdin,(.*)\]/, 'Object.defineProperty([,$1], 0, { get: () => process.stdin })'),
  ],
  // Only a namespace import lets the unused parts of zod be left out.
  [/\.ts$/, code => code.replace("import { z } from 'zod'", "import * as z from 'zod'")],
]

/** Small modules that stand between the code and a package. */
const wrappers: Record<string, string> = {
  // Ink too measures through width.ts, and this is set up only when that first needs it.
  'string-width': "export default text => require('string-width').default(text)",
  // Compiling a schema costs more than it saves on the few records that a start reads.
  // They all come from JSON or TOML, so none has a cycle for the memoizer to find.
  zod: `import { config } from 'zod'
    config({ jitless: true, memoizer: { attach() {}, guard() {}, alloc: (schema, payload, empty) => empty } })
    export * from 'zod'`,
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

/**
 * The bundle is a function, not a module, so it requires Node's modules, each when it is first used.
 * An import gets an ES module: given CommonJS, esbuild would copy all its properties for each file that imports it.
 */
const requireBuiltins: Plugin = {
  name: 'require-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) =>
      isBuiltin(path) ? { path, namespace: kind === 'require-call' ? 'required' : 'imported' } : undefined,
    )
    bundler.onLoad({ filter: /./, namespace: 'required' }, ({ path }) => ({
      contents: `module.exports = load('${path}')`,
    }))
    bundler.onLoad({ filter: /./, namespace: 'imported' }, ({ path }) => ({
      contents: [
        `const builtin = load('${path}'), pick = name => builtin[name]`,
        'export default builtin',
        ...Object.keys(createRequire(import.meta.url)(path)).map(
          name => `const $${name} = /* @__PURE__ */ pick('${name}'); export { $${name} as ${name} }`,
        ),
      ].join('\n'),
    }))
  },
}

/** The headless commands start a fork sooner for not reading the bytecode of Ink, React and the other commands. */
const withoutScreens: Plugin = {
  name: 'without-screens',
  setup: bundler =>
    bundler.onResolve({ filter: /^\.\/(?:open\.ts|(?:clean|demo|doctor|install|record)\/)/ }, ({ path }) => ({
      path,
      external: true,
    })),
}

/** esbuild escapes all but regular expressions, and one wide character doubles the size of the source in memory. */
function asAscii(source: string): string {
  return source.replace(/[\u0080-\uffff]/g, unicodeEscape)
}

/** V8 compiles a function on its first call. The bytecode should hold them all. */
function compileWhole(source: string): Buffer {
  setFlagsFromString('--no-lazy')
  const script = new Script(source)
  // V8 accepts bytecode only under the flags that it was saved with.
  setFlagsFromString('--lazy')
  return script.createCachedData()
}

/** Builds the `dtree` command: launch.ts, and the bundle and bytecode that it runs. */
export async function buildTui(shared: BuildOptions): Promise<void> {
  await build({
    ...shared,
    entryPoints: { dtree: 'frontends/cli/launch.ts' },
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    splitting: false,
  })
  await buildBundle('app', shared)
  await buildBundle('headless', { ...shared, plugins: [withoutScreens, ...(shared.plugins ?? [])] })
}

async function buildBundle(name: string, shared: BuildOptions): Promise<void> {
  await build({
    ...shared,
    entryPoints: { [name]: 'frontends/cli/main.ts' },
    outExtension: { '.js': '.bundle' },
    splitting: false,
    packages: 'bundle',
    define: { 'process.env.NODE_ENV': '"production"', 'import.meta.url': 'bundleUrl' },
    // Names and short lines stay, so that a stack trace can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    banner: { js: "(async (load, bundleUrl) => { 'use strict';" },
    footer: { js: '})' },
    plugins: [...(shared.plugins ?? []), requireBuiltins, fastStart],
  })
  const source = asAscii(await readFile(`dist/${name}.bundle`, 'utf8'))
  await writeFile(`dist/${name}.bundle`, source)
  await writeFile(`dist/${name}.bytecode`, compileWhole(source))
}
