import type { Context } from '../context.ts'
import { limits } from '../limits.ts'
import type { Policy } from '../rules/policy.ts'
import { refuse, show } from '../verdict.ts'
import { refusePath } from './resolve.ts'

/** Where a path is judged from, within one check. */
export type Scope = {
  policy: Policy
  context: Context
  /** Every directory that the command may be in. */
  directories: string[]
  /** The paths found to match no denial. */
  notDenied: Set<string>
  /** Counts the steps of matching denials, and refuses past the limit. */
  spendOnPattern: (steps: number) => void
}

/** Nothing is remembered from one check to the next, since the tree may have changed. */
export function startingScope(policy: Policy, context: Context): Scope {
  const links = new Map<string, string | undefined>()
  const spendOnLookup = budget(limits.lookupCharacters, 'there are too many paths to follow')
  const spendOnPattern = budget(limits.patternSteps, 'matching these paths against the denied ones takes too long')
  const readLink = (path: string): string | undefined => {
    spendOnLookup(path.length)
    try {
      if (!links.has(path)) links.set(path, context.readLink(path))
    } catch {
      refusePath(`the guard cannot tell where ${show(path)} leads`)
    }
    return links.get(path)
  }
  return {
    policy,
    context: { ...context, readLink },
    directories: [context.cwd],
    notDenied: new Set(),
    spendOnPattern,
  }
}

function budget(limit: number, reason: string): (amount: number) => void {
  let spent = 0
  return amount => {
    spent += amount
    if (spent > limit) refuse({ code: 'too-long', reason, hint: 'name fewer or shorter paths in one call' })
  }
}
