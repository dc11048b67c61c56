// npm runs this before it packs the checkout, installs it by path or installs it from git.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs'
import { join } from 'node:path'
import { npm, root } from './step.js'

/**
 * For `npm install -g git+…`, npm runs a second `npm install` in a temporary clone, and that one is global too.
 * So it installs no dependencies, and puts a link to the clone where the package is about to be unpacked.
 * It also empties that folder: `bundleDependencies` makes npm wait for it before it unpacks the dependencies there.
 */
function undoNestedInstall() {
  const target = join(process.env.npm_config_global_prefix ?? '', 'lib', 'node_modules', 'dtree')
  const isLinkToClone =
    existsSync(target) && lstatSync(target).isSymbolicLink() && realpathSync(target) === realpathSync(root)
  if (!isLinkToClone) return
  unlinkSync(target)
  mkdirSync(target)
}

// Only that second install has this variable. The first runs this script again, and then it builds.
if (process.env._PACOTE_NO_PREPARE_) undoNestedInstall()
else {
  await import('./dependencies.js')
  npm('Building', ['run', 'build'])
}
