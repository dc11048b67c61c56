import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod'
import { stateDirectory } from '../../guard/guard.ts'
import type { Key } from '../tree/keys.ts'
import { likeness, topicOf } from '../tree/likeness.ts'
import type { Choice } from '../tree/tree.ts'
import { parseJson } from './file.ts'
import { treesDirectory } from './log.ts'
import { readIfWhole, storedIds } from './stored.ts'

// What each tree is about, a line for each in one file, so that a start need not read them all. It is only a cache.
// A line has the tree's id, a stamp, its time and JSON.
// A log only grows, so its size is the stamp until the tree is answered.

const answered = 'answered'
const mostClose = 20

const entrySchema = z.object({
  cwd: z.string(),
  topics: z.array(z.object({ key: z.string(), asked: z.string(), offered: z.string() })),
})

export type CloseTopic = { id: string; key: Key; hasAnswer: boolean }

const indexPath = (): string => join(stateDirectory(), 'topics.tsv')

/** The latest decisions like `choice` that came up in a directory that `isWanted` takes, the closest first. */
export function closeTopics(choice: Choice, isWanted: (cwd: string) => boolean): CloseTopic[] {
  const { mayBeClose, scoreOf } = likeness(topicOf(choice))
  const rows = currentLines()
    .filter(mayBeClose)
    .map(line => line.split('\t'))
  const close: (CloseTopic & { score: number })[] = []
  for (const [id = '', stamp, , json = ''] of rows.sort((one, other) => Number(other[2]) - Number(one[2]))) {
    const { cwd = '', topics = [] } = entrySchema.safeParse(parseJson(json)).data ?? {}
    for (const topic of topics) {
      const score = scoreOf(topic)
      if (score > 0 && isWanted(cwd)) close.push({ id, key: topic.key, hasAnswer: stamp === answered, score })
    }
    if (close.length >= mostClose) break
  }
  return close.sort((one, other) => other.score - one.score)
}

/** The words of a removed tree must not outlive it. */
export function forgetTopics(): void {
  rmSync(indexPath(), { force: true })
}

function currentLines(): string[] {
  const before = readIndex()
  // What follows the last newline is torn.
  const saved = new Map(
    before
      .split('\n')
      .slice(0, -1)
      .map(line => [line.slice(0, line.indexOf('\t')), line]),
  )
  const folder = treesDirectory()
  const lines = storedIds().map(id => {
    const line = saved.get(id)
    if (line?.startsWith(answered, id.length + 1)) return line
    const size = statSync(`${folder}/${id}.jsonl`, { throwIfNoEntry: false })?.size
    return line?.startsWith(`${id}\t${size}\t`) ? line : lineFor(id, size)
  })
  const now = `${lines.join('\n')}\n`
  if (now !== before) writeIndex(now)
  return lines
}

function lineFor(id: string, size: number | undefined): string {
  const tree = readIfWhole(id)
  const topics = Object.entries(tree?.choices ?? {}).map(([key, choice]) => ({ key, ...topicOf(choice) }))
  const stamp = tree?.closed?.reply ? answered : size
  return [id, stamp, tree?.openedAt ?? 0, JSON.stringify({ cwd: tree?.cwd, topics })].join('\t')
}

function readIndex(): string {
  try {
    return readFileSync(indexPath(), 'utf8')
  } catch {
    return ''
  }
}

function writeIndex(text: string): void {
  try {
    writeFileSync(indexPath(), text, { mode: 0o600 })
  } catch {
    // The next start makes it again.
  }
}
