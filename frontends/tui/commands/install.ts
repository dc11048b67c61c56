import { cp, mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { execa } from 'execa'
import { UserError } from '../../../core/errors.ts'
import { findHost } from '../../../core/fork/host.ts'
import { stateDirectory } from '../../../guard/xdg.ts'
import { pluginManifest } from '../../plugin/manifest.ts'

const marketplace = 'dtree'
const plugin = `${pluginManifest.name}@${marketplace}`
const marketplaceFolder = (): string => join(stateDirectory(), 'marketplace')
/** The build puts every file that runs side by side. */
const built = (name: string): string => fileURLToPath(new URL(name, import.meta.url))

async function claudePlugin(...args: string[]): Promise<void> {
  const { failed, all } = await execa(findHost(), ['plugin', ...args], { reject: false, all: true, stdin: 'ignore' })
  if (failed) throw new UserError(`claude plugin ${args.join(' ')} failed: ${all.trim().split('\n').at(-1)}`)
}

export async function install(): Promise<void> {
  findHost()
  const folder = marketplaceFolder()
  await rm(folder, { recursive: true, force: true })
  await mkdir(join(folder, '.claude-plugin'), { recursive: true, mode: 0o700 })
  await cp(built('plugin'), join(folder, 'plugin'), { recursive: true })
  const engineCommand = JSON.stringify([process.execPath, built('engine.js')])
  await writeFile(join(folder, 'plugin', 'hooks', 'location.js'), `export const engineCommand = ${engineCommand}\n`)
  const listing = {
    name: marketplace,
    owner: pluginManifest.author,
    plugins: [{ name: pluginManifest.name, source: './plugin' }],
  }
  await writeFile(join(folder, '.claude-plugin', 'marketplace.json'), JSON.stringify(listing))
  await claudePlugin('marketplace', 'add', folder)
  await claudePlugin('install', plugin)
  console.log(`Installed ${plugin}. Restart Claude Code; /explain then opens the pane.`)
}

export async function uninstall(): Promise<void> {
  await claudePlugin('uninstall', plugin)
  await claudePlugin('marketplace', 'remove', marketplace)
  await rm(marketplaceFolder(), { recursive: true, force: true })
  console.log(`Removed ${plugin}.`)
}
