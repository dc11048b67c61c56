import { statSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { mayNeedDecision } from '../notice/may-need-decision.ts'
import { type Asking, openAskings, readAnswerTo } from '../transcript/asking.ts'
import type { Work } from './work.ts'

type Controller = { latest?: Work; moveOn: (reply?: string) => void; tell: (notice: string) => void }

/** A conversation, and the directory that it was started in. */
export type Where = { session: string; path: string; cwd: string }

const followMs = 250
const onDiskMs = 3000

function findAsking(path: string, isWanted: (asking: Asking) => boolean): Asking | undefined {
  try {
    for (const asking of openAskings(path)) if (isWanted(asking)) return asking
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
  }
  return undefined
}

/** The question that the conversation waits on, as far as the text filter can tell. */
export function openQuestion(path: string): Asking | undefined {
  return findAsking(path, ({ questions, text }) => questions !== undefined || mayNeedDecision(text))
}

/** The last reply that the user has not answered, question or not. */
export function lastReply(path: string): Asking | undefined {
  return findAsking(path, () => true)
}

/** The plugin hears of a reply before Claude Code has written it, and the records that end its turn. */
export async function awaitAsking(path: string, isWanted: (asking: Asking) => boolean): Promise<Asking | undefined> {
  let before: Asking | undefined
  for (const deadline = Date.now() + onDiskMs; Date.now() < deadline; await sleep(120)) {
    const asking = findAsking(path, isWanted)
    if (asking && asking.forkAt === before?.forkAt) return asking
    before = asking
  }
  return before
}

export function isStillOpen(path: string, askingId: string): boolean {
  return findAsking(path, ({ id }) => id === askingId) !== undefined
}

/** Closes the controller's question once the transcript has gone past it. Returns the function that stops following. */
export function follow(controller: Controller, { session, path }: Where, onGrowth?: () => void): () => void {
  let seenSize: number | undefined
  const timer = setInterval(() => {
    try {
      const size = statSync(path, { throwIfNoEntry: false })?.size
      if (size === undefined || size === seenSize) return
      seenSize = size
      const tree = controller.latest?.tree
      // A question without a fork point was never found on disk, so its absence there says nothing.
      const isFollowed = tree?.session === session && tree.asking.forkAt !== undefined && !tree.closed?.reply
      if (isFollowed && !isStillOpen(path, tree.asking.id)) controller.moveOn(readAnswerTo(path, tree.asking.id))
      onGrowth?.()
    } catch (error) {
      controller.tell(`The conversation cannot be followed: ${(error as Error).message}`)
    }
  }, followMs).unref()
  return () => clearInterval(timer)
}
