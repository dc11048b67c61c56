import { copyFile, mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { build } from 'esbuild'
import project from '../package.json' with { type: 'json' }
import manifest from '../plugin/.claude-plugin/plugin.json' with { type: 'json' }

/** The `plugin` folder for `dtree install`. A package can hold no links to the source, so the mod is bundled. */
export async function buildPlugin(folder: string): Promise<void> {
  await build({
    entryPoints: ['frontends/plugin/mod/register.ts'],
    outdir: join(folder, 'hooks'),
    bundle: true,
    format: 'esm',
    // The mod's sandbox has no Node, so a Node import has to fail here.
    platform: 'neutral',
    logLevel: 'warning',
  })
  for (const name of ['README.md', 'start.sh', 'start.mjs']) await copyFile(join('plugin', name), join(folder, name))
  await mkdir(join(folder, '.claude-plugin'))
  await writeFile(join(folder, '.claude-plugin/plugin.json'), JSON.stringify({ ...manifest, version: project.version }))
  await writeFile(join(folder, 'hooks/hooks.json'), JSON.stringify({ modules: ['./register.js'] }))
}
