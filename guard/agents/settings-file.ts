import { isUtf8 } from 'node:buffer'
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname } from 'node:path'
import { stripComments } from 'jsonc-parser'
import { limits } from '../limits.ts'
import { machineContext } from '../machine.ts'
import { exists, readPolicyFile, realPath } from '../policy/read-file.ts'
import type { Extra } from './agents.ts'
import { parseJson } from './json-text.ts'

/** Changes a JSON file in one step or not at all, and keeps its BOM, mode, owner and symlinks. */
export function editSettings(path: string, edit: (text: string) => string): { changed: boolean; extras: Extra[] } {
  const context = machineContext('/')
  try {
    const real = realPath(path, context)
    const bytes = exists(real, context) ? readPolicyFile(real, context) : Buffer.alloc(0)
    if (bytes.length > limits.policyBytes) throw new Error(`it is over the limit of ${limits.policyBytes} bytes`)
    if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('it is not UTF-8; save it as that')
    const [, mark = '', saved = ''] = /^(\uFEFF?)(.*)$/s.exec(bytes.toString()) ?? []
    const before = saved.trim() ? saved : '{}\n'
    const after = edit(before)
    const extras: Extra[] = mark ? ['a byte order mark'] : []
    if (stripComments(after) !== after) extras.push('comments')
    if (after === before) return { changed: false, extras }
    // The agent could not start with a file that an edit has broken.
    parseJson(after)
    replaceFile(real, mark + after)
    return { changed: true, extras }
  } catch (error) {
    throw new Error(`${path} is unchanged: ${(error as Error).message}`)
  }
}

/** Not write-file-atomic: it takes a short write for a whole one, and so cuts the file off on a full disk. */
function replaceFile(path: string, text: string): void {
  const old = statSync(path, { throwIfNoEntry: false })
  // A rename would replace a file that its owner has made read-only.
  if (old) accessSync(path, constants.W_OK)
  mkdirSync(dirname(path), { recursive: true })
  const draft = `${path}.${process.pid}`
  try {
    writeFileSync(draft, text, { mode: 0o600, flush: true })
    if (old) {
      chownSync(draft, old.uid, old.gid)
      chmodSync(draft, old.mode)
    }
    renameSync(draft, path)
  } finally {
    rmSync(draft, { force: true })
  }
}
