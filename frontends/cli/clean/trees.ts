import { accessSync, constants, lstatSync, rmSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import {
  forgetTopics,
  isActive,
  isAlive,
  isOurFork,
  readAllStored,
  readStored,
  storedIds,
  type Tree,
  transcriptFolder,
  treePath,
} from '../../../core/session.ts'

export type Cleaned =
  | { id: string; result: 'removed'; tree?: Tree; forks: string[]; keptForks: string[] }
  | { id: string; result: 'kept'; why: string }
  /** `forks` had gone before the failure. */
  | { id: string; result: 'failed'; why: string; forks: string[] }

/** As `randomUUID` writes them. An id from a log is outside data, and becomes part of a path. */
const forkId = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/

/** Removes each tree that was last written before the time `before`, with the forks that are still dtree's own. */
export function* cleanTrees(before: number, isDryRun: boolean): Generator<Cleaned> {
  const parents = new Set(readAllStored().trees.map(({ tree }) => tree.session.toLowerCase()))
  for (const id of storedIds()) {
    const stats = statSync(treePath(id), { throwIfNoEntry: false })
    if (stats && stats.mtimeMs <= before) yield cleanTree(id, parents, isDryRun)
  }
}

function cleanTree(id: string, parents: Set<string>, isDryRun: boolean): Cleaned {
  let tree: Tree | undefined
  try {
    // Read again, so that a fork which has started in the meantime is seen.
    tree = readStored(id)?.tree
  } catch (error) {
    return { id, result: 'kept', why: (error as Error).message }
  }
  if (tree && isInUse(tree)) return { id, result: 'kept', why: 'It is in use.' }
  const remove = (path: string): void => {
    if (!isDryRun) rmSync(path, { recursive: true, force: true })
  }
  const forks: string[] = []
  try {
    // A tree that has to stay keeps its forks.
    accessSync(dirname(treePath(id)), constants.W_OK)
    const transcripts = tree ? forkTranscripts(tree, parents) : []
    for (const fork of transcripts.filter(isOurFork)) {
      withCompanions(fork).forEach(remove)
      forks.push(fork)
    }
    // The tree goes last: it is the only record of which forks are ours.
    if (!isDryRun) forgetTopics()
    remove(treePath(id))
    return { id, result: 'removed', tree, forks, keptForks: transcripts.filter(path => !forks.includes(path)) }
  } catch (error) {
    return { id, result: 'failed', why: (error as Error).message, forks }
  }
}

function isInUse({ runs, listener, closed }: Tree): boolean {
  return runs.some(isActive) || (!closed && listener !== undefined && isAlive(listener))
}

function forkTranscripts({ runs, cwd }: Tree, parents: Set<string>): string[] {
  const sessions = new Set(runs.flatMap(({ session }) => session ?? []))
  return [...sessions]
    .filter(session => forkId.test(session) && !parents.has(session))
    .map(session => join(transcriptFolder(cwd, process.env), `${session}.jsonl`))
    .filter(path => lstatSync(path, { throwIfNoEntry: false })?.isFile())
}

/** Claude Code keeps a session's long tool results beside its transcript, and its environment further up. */
function withCompanions(transcript: string): string[] {
  const folder = transcript.slice(0, -'.jsonl'.length)
  return [folder, join(folder, '..', '..', '..', 'session-env', basename(folder)), transcript]
}
