import { accessSync, constants, statSync } from 'node:fs'
import { delimiter, join } from 'node:path'

const reported = new Set<string>()

/** The absolute path of a program on PATH. */
export function which(program: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean)
  return folders.map(folder => join(folder, program)).find(isExecutable)
}

/** For `test.skipIf(!has('zsh'))`. A laptop may skip a test and says so; CI may not. */
export function has(program: string): boolean {
  if (which(program)) return true
  if (process.env.CI) throw new Error(`${program} is not on PATH, and CI must run every test.`)
  if (!reported.has(program)) {
    reported.add(program)
    // Straight to stderr: vitest can hide the console output of a skipped file.
    process.stderr.write(`Skipping the tests that need ${program}: it is not on PATH.\n`)
  }
  return false
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}
