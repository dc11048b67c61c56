import { mkdirSync, statSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { UserError } from '../../../core/session.ts'
import { replaceFile, writeNewFile } from '../../../guard/guard.ts'

/** `--output`. The file is written whole or not at all. */
export function writeOutput(path: string, text: string, mayReplace = false): void {
  try {
    mkdirSync(dirname(path), { recursive: true })
    if (!mayReplace) writeNewFile(path, text)
    // A device or a pipe, such as /dev/stdout, has no content to lose, and must stay what it is.
    else if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) writeFileSync(path, text)
    else replaceFile(path, text)
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException
    if (code === 'EEXIST' && syscall === 'open')
      throw new UserError(`${path} exists already. Name another file, or add --force to replace it.`)
    throw new UserError(`Cannot write ${path}: ${(error as Error).message}.`)
  }
}
