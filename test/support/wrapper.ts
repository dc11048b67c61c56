import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { claudeBinary, type Lab } from './lab.ts'

export type Wrapper = { path: string; env: { DTREE_CLAUDE: string }; calls(): string[] }

/** A script in front of the real Claude Code that logs each call. `body` is bash, and may change "$@" or $real. */
export function wrapHost(lab: Lab, body = ''): Wrapper {
  const path = join(lab.root, 'wrapper')
  const log = join(lab.root, 'wrapper.log')
  const lines = ['#!/bin/bash', `real='${claudeBinary()}'`, `echo "$$ $PWD $*" >> '${log}'`, body, 'exec "$real" "$@"']
  writeFileSync(path, `${lines.join('\n')}\n`, { mode: 0o755 })
  const calls = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : [])
  return { path, env: { DTREE_CLAUDE: path }, calls }
}

/** The forks that were started, apart by whether they ran in the lab's project or in the proof's. */
export function forksStarted(wrapper: Wrapper, lab: Lab): { real: string[]; proofs: string[] } {
  const forks = wrapper.calls().filter(call => call.includes('--fork-session'))
  const isReal = (call: string) => call.includes(` ${lab.project} `)
  return { real: forks.filter(isReal), proofs: forks.filter(call => !isReal(call)) }
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0)
    // An orphan stays a zombie where nothing reaps it.
    return !(existsSync(`/proc/${pid}/stat`) && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')))
  } catch {
    return false
  }
}
