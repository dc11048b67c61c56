// Installs the locked dependencies, unless they are there already.
import { existsSync, lstatSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { npm, root } from './step.js'

const readJson = path => JSON.parse(readFileSync(join(root, path), 'utf8'))

function isInstalled([folder, { version, optional }]) {
  const manifest = join(folder, 'package.json')
  return existsSync(join(root, manifest)) ? readJson(manifest).version === version : optional
}

const locked = Object.entries(readJson('package-lock.json').packages).filter(([folder]) => folder !== '')

if (!locked.every(isInstalled)) {
  if (lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) {
    console.error(
      'node_modules differs from package-lock.json. It is a link that others may share, so it is left alone.',
    )
  } else {
    // No dependency needs its install script, and our own would start this again.
    npm('Installing dependencies', ['ci', '--ignore-scripts', '--include=dev', '--include=optional', '--no-audit'])
  }
}
