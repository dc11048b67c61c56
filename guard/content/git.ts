import { posix } from 'node:path'
import { checkPath, kindOf } from '../paths/check.ts'
import { objectsIn, treePathsIn } from '../paths/revision.ts'
import type { Scope } from '../paths/scope.ts'
import type { Changes } from '../shell/approved.ts'
import type { Word } from '../shell/word.ts'
import { pointingAt, show } from '../verdict.ts'
import { type Call, exclusions, printsWhatItFinds, refuseForm } from './call.ts'
import { commitsOnly, isPath } from './git-operands.ts'
import { globsFor } from './globs.ts'
import { hiddenBelow } from './hidden.ts'
import { refuseDeniedIn } from './scan.ts'

/** With these, `git log -L` follows a file back into the one that it was copied from. */
const findCopies = ['-B', '-C', '-M', '--break-rewrites', '--find-copies', '--find-copies-harder', '--find-renames']

/** `REV:path` or `:path`, without a range, a search for a message, or a pathspec's magic. */
const objectByPath = /^(?!.*\.\.)[\w/@~^.-]*:(?:\d:)?([^/(!^].*)$/

/** For a git command that can print files from history, the index or the work tree. */
export function walkRepository(call: Call): Changes {
  const { table, scope, given } = call
  const directories = checkPath('.', { ...scope, shows: 'summary' })
  const tops = directories.flatMap(directory => repositoriesAbove(directory, scope))
  if (table.name === 'git diff' && comparesFolders(call, tops)) return compareFolders(call)
  // Even `git show --stat` prints a blob that is named by its hash.
  const replaced = commitsOnly(call)
  if (!printsWhatItFinds(call)) return { replaced }
  if (!table.content?.exclude) {
    refuseForm(
      `${table.name} takes no paths to leave out, so in this form it`,
      'use git diff A B, or list the names with --stat',
    )
  }
  // In a fork, the repository may be larger than the project.
  for (const top of tops.slice(0, 1)) checkPath(top, { ...scope, shows: 'name' })
  if (given.has('-L') && table.values?.['-L']) return { replaced, ...followLines(call) }
  const bases = [...tops, ...directories]
  return (
    compareBlobs(call, bases, replaced) ?? {
      replaced,
      ...withPathspecs(call, tops.length > 0 ? tops : directories, bases),
    }
  )
}

function withPathspecs(call: Call, tops: string[], bases: string[]): Changes {
  const { table, scope, endOfFlags } = call
  const words = call.operands.filter(({ type }) => type === 'revision').map(({ word }) => word)
  // In REV:folder, paths start from that folder.
  const subtrees = words
    .flatMap(({ text }) => objectsIn(text))
    .flatMap(object => (object.startsWith(':') ? [] : treePathsIn(object)))
    .flatMap(path => bases.map(base => posix.join(base, path)))
    .filter(path => kindOf(path, scope.context) !== 'file')
  const hidden = [...new Set([...tops, ...subtrees])].flatMap(root => hiddenBelow(root, scope))
  const pathspecs = exclusions(
    call,
    hidden.flatMap(each => globsFor(each, true, scope.spendOnPattern)),
  )
  const hasPaths = words.some(word => isPath(word, endOfFlags, scope) || /^:[(/!^]|[*?]/.test(word.text))
  // The first is there twice, since a command that lacks a word, such as git grep's pattern, takes the next one for it.
  return { first: hasPaths ? [] : table.content?.insert, last: [...pathspecs.slice(0, 1), ...pathspecs] }
}

/** `git diff REV:file OTHER` takes no pathspec, and prints only the two files that it names. */
function compareBlobs(
  { table, scope, operands, endOfFlags }: Call,
  bases: string[],
  replaced: Map<Word, string[]>,
): Changes | undefined {
  const [first, second, ...others] = operands.map(({ word }) => word)
  if (table.name !== 'git diff' || !first || !second || others.length > 0 || isPath(first, endOfFlags, scope))
    return undefined
  const isFile = ({ text }: Word): boolean => {
    const path = objectByPath.exec(text)?.[1]
    // The name may be a file's here and a folder's at the top, where git looks for it.
    const kinds = path ? bases.map(base => kindOf(posix.join(base, path), scope.context)) : []
    return kinds.includes('file') && !kinds.includes('folder')
  }
  // git compares a file only with a file, so one of two objects will do. The other may have been renamed since.
  const isAgainstDisk = isPath(second, endOfFlags, scope)
  if (!isFile(first) && (isAgainstDisk || !isFile(second))) return undefined
  if (!isAgainstDisk) return { replaced, last: endOfFlags ? [] : ['--'] }
  checkPath(second.text, scope)
  // Before a `--`, git cannot take the first word for a pathspec.
  return endOfFlags ? { replaced } : { replaced: new Map([...replaced, [second, []]]), last: ['--', second.text] }
}

/** Nearest first. git takes the nearest, unless that .git is damaged. */
function repositoriesAbove(directory: string, scope: Scope): string[] {
  const here = scope.context.kindOf(posix.join(directory, '.git')) ? [directory] : []
  return directory === '/' ? here : [...here, ...repositoriesAbove(posix.dirname(directory), scope)]
}

/** git diff leaves the repository alone when it is told to, or when one of two paths lies outside. */
function comparesFolders({ given, operands, scope }: Call, [top]: string[]): boolean {
  const isOutside = (text: string): boolean =>
    scope.directories.every(
      directory => top === undefined || !`${posix.resolve(directory, text)}/`.startsWith(posix.join(top, '/')),
    )
  const areOnDisk = operands.every(({ word }) => word.text === '-' || isPath(word, undefined, scope))
  return (
    given.has('--no-index') || (operands.length === 2 && areOnDisk && operands.some(({ word }) => isOutside(word.text)))
  )
}

function compareFolders({ given, operands, scope }: Call): Changes {
  for (const check of [checkPath, refuseDeniedIn]) {
    for (const { word } of operands) pointingAt(word.span, () => check(word.text, scope))
  }
  return { first: given.has('--no-index') ? [] : ['--no-index'] }
}

/** -L takes no pathspec. It prints one file that was named, so long as it does not follow that file's renames. */
function followLines({ table, given, flags, endOfFlags }: Call): Changes {
  const found = flags.findLast(({ flag }) => given.has(flag) && findCopies.includes(flag))
  if (found) refuseForm(`${table.name} -L with ${show(found.flag)}`, 'leave it out', found.word)
  if (endOfFlags) refuseForm(`${table.name} -L with \`--\``, 'leave it out', endOfFlags)
  return { last: ['--no-renames'] }
}
