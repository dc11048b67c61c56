import { createHash } from 'node:crypto'
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { pluginManifest } from '../../plugin/manifest.ts'

/** The build puts every file that runs side by side. */
export const built = (name: string): string => fileURLToPath(new URL(name, import.meta.url))

const locationFile = join('hooks', 'location.js')
const moduleFile = join('hooks', 'register.js')

/** A version manager or an upgrade may remove today's Node. The one on PATH then takes over. */
const launcher = '[ -x "$1" ] && exec "$@"; shift; exec node "$@"'

/** Copies the built plugin, and tells the copy where this engine is. */
export function copyPlugin(folder: string): void {
  cpSync(built('plugin'), folder, { recursive: true })
  const command = ['/bin/sh', '-c', launcher, 'dtree', process.execPath, built('engine.js')]
  const location = `export const engineCommand = ${JSON.stringify(command)}\n`
  writeFileSync(join(folder, locationFile), location)
  // Claude Code refreshes its cached copy only for a new version.
  const build = createHash('sha256').update(location).update(moduleIn(folder)).digest('hex').slice(0, 8)
  const manifest = { ...pluginManifest, version: `${pluginManifest.version}+${build}` }
  writeFileSync(join(folder, '.claude-plugin', 'plugin.json'), JSON.stringify(manifest, null, 2))
}

/** The engine that a copy starts. */
export function engineOf(folder: string): string | undefined {
  const command = /\[.*\]/.exec(readFileSync(join(folder, locationFile), 'utf8'))?.[0]
  return command && JSON.parse(command).at(-1)
}

export function moduleIn(folder: string): string {
  return readFileSync(join(folder, moduleFile), 'utf8')
}
