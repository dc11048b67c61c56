import { createHash } from 'node:crypto'
import { mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { stateDirectory } from '../xdg.ts'

/** Saves a shell script and returns its path. That depends on the text alone, so few are ever made. */
export function saveLauncher(program: string, text: string): string {
  const folder = join(stateDirectory(), 'launchers')
  const path = join(folder, `${basename(program)}.${createHash('sha256').update(text).digest('hex').slice(0, 12)}`)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  // Written anew each time, so that nothing left there is trusted, and in one step, as another call may be running it.
  const draft = `${path}.${process.pid}`
  writeFileSync(draft, `#!/bin/sh\n${text}\n`, { mode: 0o700 })
  renameSync(draft, path)
  return path
}
