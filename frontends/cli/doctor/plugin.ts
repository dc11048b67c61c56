import { existsSync } from 'node:fs'
import { built, engineOf, moduleIn } from '../install/copy.ts'
import { installedPlugin, pluginId } from '../install/registry.ts'
import type { Check } from './checks.ts'

/** The TUI works without the plugin, so only one that would misbehave is a failure. */
export async function checkPlugin(host: string): Promise<Check> {
  const plugin = await installedPlugin(host)
  if (!plugin) return { state: 'note', detail: 'not installed, so there is no pane. Run dtree install.' }
  if (!plugin.enabled) return { state: 'note', detail: `disabled. Run claude plugin enable ${pluginId}.` }
  const broken = (why: string): Check => ({ state: 'fail', detail: `${why}. Run dtree install.` })
  const folder = plugin.readFromFolder ?? plugin.installPath
  if (plugin.errors?.length) return broken(`Claude Code cannot load it (${plugin.errors.join('; ')})`)
  if (!folder || !existsSync(folder)) return broken('its files are gone')
  const engine = engineOf(folder)
  if (engine !== built('engine.js')) return broken(`it starts another copy of dtree, at ${engine}`)
  if (moduleIn(folder) !== moduleIn(built('plugin'))) return broken('it is from another build of dtree')
  return { state: 'ok', detail: `${pluginId} is enabled, and starts ${engine}` }
}
