// Runs the built engine that start.sh names, or else the source beside this file. Given nothing for the engine, it only
// checks that it could. It runs before any package is known to be there, so it is plain JavaScript.
import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'

const root = dirname(fileURLToPath(import.meta.url))
const [built] = process.argv.splice(2, 1)

function whatIsMissing() {
  if (Number.parseInt(process.versions.node, 10) < 20) {
    return `Node ${process.versions.node} is too old. Install Node 20 or later, then restart Claude Code.`
  }
  if (built) return !existsSync(built) && `${built} is gone. Install dtree again, and run dtree install.`
  // Claude Code runs npm when it installs the plugin, and reports success even if npm failed.
  const { packages } = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8'))
  const missing = Object.keys(packages)
    .filter(folder => !packages[folder].optional && !existsSync(join(root, folder, 'package.json')))
    .map(folder => folder.split('node_modules/').pop())
  if (missing.length === 0) return false
  const which = missing.length === 1 ? `${missing[0]} is` : `${missing[0]} and ${missing.length - 1} more are`
  return `The npm package ${which} missing. In a terminal, run: npm ci --ignore-scripts --prefix '${root.replace(/'/g, "'\\''")}'`
}

async function start() {
  if (built) return import(pathToFileURL(built).href)
  const { register } = await import('tsx/esm/api')
  // The tsconfig.json in the working directory is the user's project's.
  register({ tsconfig: false })
  return import('./frontends/plugin/engine/main.ts')
}

const problem = whatIsMissing()
if (problem) {
  console.error(problem)
  process.exitCode = 1
} else if (process.argv.length > 2) await start()
