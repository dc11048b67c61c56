#!/usr/bin/env node
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Script } from 'node:vm'

// The `dtree` command, built as CommonJS. It runs the bundle of main.ts from the bytecode that the build made,
// since compiling would take most of the start. Another version of V8 rejects the bytecode and compiles the source.

const name = ['explain', 'explore'].includes(process.argv[2] ?? '') ? 'headless' : 'app'
const bundle = join(__dirname, `${name}.bundle`)
const cachedData = readFileSync(join(__dirname, `${name}.bytecode`))
const run = new Script(readFileSync(bundle, 'utf8'), { filename: bundle, cachedData }).runInThisContext()
run(require, pathToFileURL(bundle).href)
