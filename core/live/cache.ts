import { type LastCall, readLastCall, readTools } from '../transcript/cache-prefix.ts'
import { isBelow, isRoot, type Key } from '../tree/keys.ts'
import type { Run, Tree } from '../tree/tree.ts'

/** `isShared` is false where a fork cannot be given the conversation's own tools. */
type ParentCache = LastCall & { isShared: boolean }

/** The next fork will likely read `tokens` or more at the full price. */
export type LikelyMiss = { tokens: number; why: 'expired' | 'differs' }

/**
 * Tells from the transcript and the tree's own runs whether the provider's cache is warm. Each time that it says so,
 * it sets its timer to call `onExpiry` when that stops being true.
 */
export class CacheClock {
  readonly #transcript: string | undefined
  readonly #onExpiry: () => void
  #read: { parent: ParentCache | undefined } | undefined
  #timer: NodeJS.Timeout | undefined

  constructor(transcript: string | undefined, onExpiry: () => void) {
    this.#transcript = transcript
    this.#onExpiry = onExpiry
  }

  likelyMiss(tree: Tree, choice: Key): LikelyMiss | undefined {
    this.#read ??= { parent: this.#transcript ? readParent(this.#transcript) : undefined }
    const { parent } = this.#read
    if (!parent || tree.closed) return undefined
    const now = Date.now()
    const until = cachedUntil(tree, choice, parent, now)
    this.stop()
    if (until === undefined || until <= now) return { tokens: parent.tokens, why: until ? 'expired' : 'differs' }
    this.#timer = setTimeout(this.#onExpiry, Math.min(until - now, parent.keptMs)).unref()
    return undefined
  }

  stop(): void {
    clearTimeout(this.#timer)
  }
}

function readParent(transcript: string): ParentCache | undefined {
  const last = readLastCall(transcript)
  // The list of tools can lie at the start of a long file, and no longer matters once the cache has expired.
  return last && { ...last, isShared: last.at + last.keptMs <= Date.now() || readTools(transcript) !== undefined }
}

/** Until when the cache should hold what a fork for the decision at `choice` starts with. Undefined if it never did. */
function cachedUntil(tree: Tree, choice: Key, parent: ParentCache, now: number): number | undefined {
  const isFromParent = isRoot(choice) && parent.isShared
  const readsIt = ({ key, usage }: Run): boolean => {
    if (!usage) return false
    // Only a fork has a cost in dollars. A call through the plugin uses the parent's own prefix, or none.
    if (usage.costUsd === undefined) return isFromParent && usage.cacheRead + usage.cacheWrite > 0
    return usage.costUsd > 0 && (isRoot(choice) || key === choice || isBelow(key, choice))
  }
  const uses = [...(isFromParent ? [parent.at] : []), ...tree.runs.filter(readsIt).map(run => run.endedAt ?? now)]
  return uses.length > 0 ? Math.max(...uses) + parent.keptMs : undefined
}
