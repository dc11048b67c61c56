import { createHash } from 'node:crypto'
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import project from '../../../package.json' with { type: 'json' }
import manifest from '../../../plugin/.claude-plugin/plugin.json' with { type: 'json' }

/** The build puts every file that runs side by side. */
export const built = (name: string): string => fileURLToPath(new URL(name, import.meta.url))

/** Copies the built plugin, and tells its start.sh where this Node and this engine are. */
export function copyPlugin(folder: string): void {
  cpSync(built('plugin'), folder, { recursive: true })
  const location = `${process.execPath}\n${built('engine.js')}\n`
  writeFileSync(join(folder, 'location'), location)
  // Claude Code refreshes its cached copy only for a new version.
  const build = createHash('sha256').update(location).update(moduleIn(folder)).digest('hex').slice(0, 8)
  const version = `${project.version}+${build}`
  writeFileSync(join(folder, '.claude-plugin', 'plugin.json'), JSON.stringify({ ...manifest, version }, null, 2))
}

/** The engine that a copy starts. */
export function engineOf(folder: string): string | undefined {
  const location = join(folder, 'location')
  return existsSync(location) ? readFileSync(location, 'utf8').split('\n')[1] : undefined
}

export function moduleIn(folder: string): string {
  return readFileSync(join(folder, 'hooks', 'register.js'), 'utf8')
}
