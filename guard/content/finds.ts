import { posix } from 'node:path'
import { limits } from '../limits.ts'
import { checkPath, kindOf } from '../paths/check.ts'
import { denialOf } from '../paths/denied.ts'
import { matchesName } from '../paths/pattern.ts'
import { fold } from '../paths/resolve.ts'
import { withoutReach } from '../paths/revision.ts'
import { type Scope, startingScope } from '../paths/scope.ts'
import { whySpecial } from '../paths/special.ts'
import { Refused, refuse } from '../verdict.ts'
import { type Call, refuseForm } from './call.ts'

/**
 * A toolchain reads its manifests and sources wherever they lie in the repository, takes no exclusions, and quotes
 * what it cannot parse. So it is refused where a file of such a name is denied, or is a link to one that is.
 */
export function refuseDeniedFinds(call: Call, names: string[]): void {
  const { scope, table } = call
  try {
    scan(startsOf(call), names, scope)
  } catch (error) {
    if (!(error instanceof Refused) || error.refusal.code === 'too-long') throw error
    refuseForm(`${error.refusal.reason}. So ${table.name}`, 'read the files that are not denied by name')
  }
}

/** The command's directories, and the folders of the paths that it is given. */
function startsOf({ scope, operands, values }: Call): string[] {
  const paths = [...operands, ...values]
    .filter(({ type }) => (typeof type === 'string' ? type.endsWith('path') : 'path' in type))
    .map(({ word }) => word.text)
  return ['.', ...paths]
    .flatMap(path => checkPath(path, { ...scope, shows: 'nothing' }))
    .map(path => (kindOf(path, scope.context) === 'folder' ? path : posix.dirname(path)))
}

function foldersFrom(folder: string): string[] {
  return folder === '/' ? [folder] : [folder, ...foldersFrom(posix.dirname(folder))]
}

function scan(starts: string[], names: string[], { policy, machine }: Scope): void {
  const isFound = (name: string): boolean => names.some(each => matchesName(fold(each), fold(name), () => {}))
  // A repository can hold more links than one check may follow, so each gets a budget of its own.
  const fresh = (): Scope => startingScope(policy, machine)
  const rootOf = (start: string): string => foldersFrom(start).find(each => machine.kindOf(`${each}/.git`)) ?? start
  const checkFile = (path: string, isLink: boolean): unknown =>
    (isLink || denialOf(path, policy)) && checkPath(path, isLink ? fresh() : withoutReach(fresh()))
  const folders = new Set(starts.map(rootOf))
  // The search for a manifest goes on above the repository.
  for (const above of new Set([...folders].flatMap(root => foldersFrom(root).slice(1)))) {
    const manifests = machine.list(above).filter(({ name }) => names.includes(name))
    for (const { name, kind } of manifests) checkFile(posix.join(above, name), kind === 'other')
  }
  let seen = 0
  for (const folder of folders) {
    for (const { name, kind } of machine.list(folder)) {
      if (++seen > limits.scannedNames) refuseTooMany()
      const path = posix.join(folder, name)
      if (isFound(name)) checkFile(path, kind === 'other')
      if (kind === 'folder' && name !== '.git' && !whySpecial(path.split('/').slice(1))) folders.add(path)
      if (kind === 'other') for (const end of linkedFolder(path, fresh())) folders.add(end)
    }
  }
}

/** A link that cannot be followed, such as a loop or one to a device, leads to no folder. */
function linkedFolder(link: string, scope: Scope): string[] {
  try {
    return checkPath(link, { ...scope, shows: 'nothing' }).filter(end => scope.context.kindOf(end) === 'folder')
  } catch (error) {
    if (error instanceof Refused) return []
    throw error
  }
}

function refuseTooMany(): never {
  const reason = `there are more than ${limits.scannedNames} files here to look through for denied ones`
  return refuse({ code: 'too-long', reason, hint: 'read the files by name' })
}
