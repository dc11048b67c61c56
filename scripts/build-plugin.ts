import { copyFile, mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { build, type Plugin } from 'esbuild'
import { pluginManifest } from '../frontends/plugin/manifest.ts'

/** `dtree install` rewrites this one module, so it stays out of the bundle. */
const keepLocationApart: Plugin = {
  name: 'keep-location-apart',
  setup: bundler =>
    bundler.onResolve({ filter: /^\.\/location\.ts$/ }, () => ({ path: './location.js', external: true })),
}

export async function buildPlugin(folder: string): Promise<void> {
  await build({
    entryPoints: ['frontends/plugin/mod/register.ts', 'frontends/plugin/mod/location.ts'],
    outdir: join(folder, 'hooks'),
    bundle: true,
    format: 'esm',
    // The mod's sandbox has no Node, so a Node import has to fail here.
    platform: 'neutral',
    plugins: [keepLocationApart],
    logLevel: 'warning',
  })
  await copyFile('frontends/plugin/README.md', join(folder, 'README.md'))
  await mkdir(join(folder, '.claude-plugin'))
  await writeFile(join(folder, '.claude-plugin', 'plugin.json'), JSON.stringify(pluginManifest, null, 2))
  await writeFile(join(folder, 'hooks', 'hooks.json'), JSON.stringify({ modules: ['./register.js'] }))
}
