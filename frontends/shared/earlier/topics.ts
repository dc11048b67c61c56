import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod'
import { type Choice, type Key, parseLine, readIfOpenable, storedIds, treePath } from '../../../core/session.ts'
import { stateDirectory } from '../../../guard/guard.ts'
import { likeness, topicOf } from './likeness.ts'

// An index of what each stored tree is about, so that looking for a close decision need not read every log.
// It is only a cache. Each line has four fields between tabs: the tree's id, a stamp, when it was opened, and JSON.
// The stamp says whether the line is current: it is the log's size, since a log only grows, or `answered` for good.

const answered = 'answered'
const mostClose = 20

const entrySchema = z.object({
  cwd: z.string(),
  topics: z.array(z.object({ key: z.string(), asked: z.string(), offered: z.string() })),
})

type CloseTopic = { id: string; key: Key; hasAnswer: boolean }

const indexPath = (): string => join(stateDirectory(), 'topics.tsv')

/** The latest decisions like `choice` that came up in a directory that `isWanted` takes, the closest first. */
export function closeTopics(choice: Choice, isWanted: (cwd: string) => boolean): CloseTopic[] {
  const { mayBeClose, scoreOf } = likeness(topicOf(choice))
  const rows = currentLines()
    .filter(mayBeClose)
    .map(line => line.split('\t'))
  const close: (CloseTopic & { score: number })[] = []
  for (const [id = '', stamp, , json = ''] of rows.sort((one, other) => Number(other[2]) - Number(one[2]))) {
    const { cwd = '', topics = [] } = parseLine(json, entrySchema) ?? {}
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
  const lines = storedIds().map(id => {
    const line = saved.get(id)
    if (line?.startsWith(answered, id.length + 1)) return line
    const size = statSync(treePath(id), { throwIfNoEntry: false })?.size
    return line?.startsWith(`${id}\t${size}\t`) ? line : lineFor(id, size)
  })
  const now = `${lines.join('\n')}\n`
  if (now !== before) writeIndex(now)
  return lines
}

function lineFor(id: string, size: number | undefined): string {
  const tree = readIfOpenable(id)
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
