import { randomUUID } from 'node:crypto'
import {
  accessSync,
  chmodSync,
  constants,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { UserError } from '../../../core/session.ts'
import { writeNewFile } from '../../../guard/guard.ts'

/** `--output`. The file is written whole or not at all. */
export function writeOutput(path: string, text: string, mayReplace = false): void {
  try {
    mkdirSync(dirname(path), { recursive: true })
    if (mayReplace) replace(path, text)
    else writeNewFile(path, text)
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException
    if (code === 'EEXIST' && syscall === 'open')
      throw new UserError(`${path} exists already. Name another file, or add --force to replace it.`)
    throw new UserError(`Cannot write ${path}: ${(error as Error).message}.`)
  }
}

/** The old file goes only once the new one is whole. A link to it stays a link. */
function replace(path: string, text: string): void {
  const old = statSync(path, { throwIfNoEntry: false })
  if (old && !old.isFile()) {
    // A device or a pipe, such as /dev/stdout, has no content to lose, and must stay what it is.
    writeFileSync(path, text)
    return
  }
  if (old) accessSync(path, constants.W_OK)
  const target = old ? realpathSync(path) : path
  const draft = join(dirname(target), `.dtree-${randomUUID()}`)
  writeNewFile(draft, text, old?.mode)
  try {
    if (old) chmodSync(draft, old.mode)
    renameSync(draft, target)
  } finally {
    rmSync(draft, { force: true })
  }
}
