import type { BuildOptions, Plugin } from 'esbuild'
import project from '../package.json' with { type: 'json' }

/** All that the first frame needs. Node takes several times as long to load these file by file. */
const bundled = ['commander', 'ink', 'react', 'string-width', 'zod']

/** Ink imports React's developer tools, which are not installed, when DEV is set. */
const withoutDevtools: Plugin = {
  name: 'without-devtools',
  setup: bundler => bundler.onLoad({ filter: /[\\/]ink[\\/]build[\\/]devtools\.js$/ }, () => ({ contents: '' })),
}

/** The `dtree` command is built like the others, but with its packages inside. */
export function tuiBuild(shared: BuildOptions): BuildOptions {
  return {
    ...shared,
    entryPoints: { dtree: 'frontends/tui/main.ts' },
    packages: 'bundle',
    external: Object.keys(project.dependencies).filter(name => !bundled.includes(name)),
    define: { 'process.env.NODE_ENV': '"production"' },
    // The CommonJS packages require Node's own modules.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'\nconst require = requireFrom(import.meta.url)",
    },
    plugins: [...(shared.plugins ?? []), withoutDevtools],
  }
}
