import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { claudeBinary, type Lab } from './lab.ts'

/** Polls for as long as a loaded machine may need. */
export const eventually = <T>(read: () => T) => expect.poll(read, { timeout: 60_000, interval: 100 })

/** Every file and folder below `folder`, with a hash of each file. */
export function snapshot(folder: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .map(entry => {
      const path = join(entry.parentPath, entry.name)
      return `${path} ${entry.isFile() ? createHash('sha256').update(readFileSync(path)).digest('hex') : ''}`
    })
    .sort()
}

/** The processes that were started inside this lab, known by its HOME. Linux only. */
export function processesOf(lab: Lab) {
  return readdirSync('/proc')
    .filter(name => /^\d+$/.test(name))
    .flatMap(pid => {
      try {
        if (!readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`HOME=${lab.home}`)) return []
        return { pid: Number(pid), command: readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ') }
      } catch {
        return []
      }
    })
}

export const forksOf = (lab: Lab) =>
  processesOf(lab).filter(({ command }) => /--permission-prompt-tool|dtree-watchdog/.test(command))

/** The real Claude Code behind a script that first rewrites `args`, as a host that had changed would act. */
export function changedHost(lab: Lab, rewrite: string) {
  const path = join(lab.root, 'changed-claude.cjs')
  const script = `#!/usr/bin/env node
let args = process.argv.slice(2)
${rewrite}
const child = require('node:child_process').spawn(${JSON.stringify(claudeBinary())}, args, { stdio: 'inherit' })
process.on('SIGTERM', () => child.kill())
child.on('exit', code => process.exit(code ?? 1))`
  writeFileSync(path, script, { mode: 0o755 })
  return path
}
