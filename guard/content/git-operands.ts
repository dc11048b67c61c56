import { checkPath, harmlessDevices } from '../paths/check.ts'
import { checkRevision } from '../paths/revision.ts'
import type { Scope } from '../paths/scope.ts'
import type { Word } from '../shell/word.ts'
import { pointingAt } from '../verdict.ts'
import { type Call, printsWhatItFinds } from './call.ts'

const exclusion = /^:(?:\/*[!^]|\((?:[^)]*,)?exclude[,)])/
/** An object's hash, alone, at either end of a range, or in a name as `git describe` makes it. */
const hash = /(?<=^\^?|\.\.|-g)[\da-f]{4,64}(?=$|[\^~:]|\.\.)/gi
/** git knows this tree without storing it, and `git diff` against it is how one sees a whole first commit. */
const emptyTree = '4b825dc642cb6eb9a060e54bf8d69288fbee4904'

/** git takes a word for a path after `--`. With no `--`, it does so if there is such a file. */
export function isPath({ text, span }: Word, endOfFlags: Word | undefined, scope: Scope): boolean {
  if (endOfFlags) return span[0] > endOfFlags.span[0]
  return checkPath(text, { ...scope, shows: 'nothing' }).some(
    end => harmlessDevices.has(end) || scope.context.kindOf(end),
  )
}

/**
 * An operand of a command that walks the repository. Its exclusions keep content out, so a word only has to be refused
 * where it asks for a denied file's text: not as a branch's name, an exclusion, or a path whose commits are listed.
 */
export function checkGitOperand(word: Word, call: Pick<Call, 'table' | 'given' | 'endOfFlags'>, scope: Scope): void {
  const lookUp: Scope = { ...scope, shows: 'nothing' }
  pointingAt(word.span, () => {
    if (exclusion.test(word.text)) return checkRevision(word.text, lookUp)
    const asksForText =
      scope.policy.deniedPaths.length > 0 && printsWhatItFinds(call) && isPath(word, call.endOfFlags, scope)
    checkRevision(word.text, scope, asksForText ? scope : lookUp)
  })
}

/** A blob or a tree that is named by its hash has no path for a denial to match. With this, git accepts only a commit. */
export function commitsOnly({ operands, endOfFlags, scope }: Call): Map<Word, string[]> {
  const peel = (found: string): string => (found === emptyTree ? found : `${found}^{commit}`)
  const revisions = operands.filter(
    ({ type, word }) => type === 'revision' && word.text.match(hash) && !isPath(word, endOfFlags, scope),
  )
  return new Map(revisions.map(({ word }) => [word, [word.text.replace(hash, peel)]]))
}
