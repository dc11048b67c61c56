import type { Key, LikelyMiss, Tree } from '../../../core/session.ts'
import type { Navigation } from '../navigation.ts'

/** All that a view is made from. */
export type ViewState = {
  id: string
  tree: Tree
  navigation: Navigation
  columns: number
  /** The rows that are in sight at once. Without it there is no limit, and nothing is left for later. */
  rows?: number
  now: number
  /** For each stale report, the cited files that have changed. */
  stale: Record<Key, string[]>
  /** The line about a close decision that was made before. */
  decidedBefore?: string
  notices: string[]
  spendCap: number
  likelyMiss?: LikelyMiss
  canFill: boolean
  /** Whether there are other questions of this conversation to go to. */
  hasOthers: boolean
}
