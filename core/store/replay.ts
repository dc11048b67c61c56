import { UserError } from '../errors.ts'
import { eventSchema, type TreeEvent, treeFormat } from '../tree/events.ts'
import { openTree, reduce } from '../tree/reduce.ts'
import type { Tree } from '../tree/tree.ts'
import { parseJson } from './file.ts'

/** What the lines of a log have come to so far. */
export type Replay = { tree?: Tree; skipped: string[] }

/** Throws a UserError for a log of a newer format. */
export function replay(before: Replay, lines: string[], path: string): Replay {
  let { tree } = before
  let skipped = [...before.skipped]
  for (const line of lines) {
    const next = apply(tree, parseEvent(line, path))
    if (next) {
      tree = next
      skipped = skipped.filter(torn => !isStartOf(torn, line))
    } else skipped.push(line)
  }
  return { tree, skipped }
}

export function apply(tree: Tree | undefined, event: TreeEvent | undefined): Tree | undefined {
  if (!event) return undefined
  if (tree) return reduce(tree, event)
  return event.type === 'opened' ? openTree(event) : undefined
}

export function skippedNotice({ skipped: { length } }: Replay, path: string): string | undefined {
  if (length === 0) return undefined
  return `Skipped ${length} unreadable ${length === 1 ? 'line' : 'lines'} of ${path}.`
}

function parseEvent(line: string, path: string): TreeEvent | undefined {
  const json = parseJson(line)
  if (json && 'format' in json && typeof json.format === 'number' && json.format > treeFormat) {
    throw new UserError(`${path} has format ${json.format}, from a newer dtree: upgrade dtree to open it.`)
  }
  return eventSchema.safeParse(json).data
}

/** A line that a full disk cut short, perhaps inside a character, is later written again whole, and is then no loss. */
function isStartOf(torn: string, line: string): boolean {
  return line.startsWith(torn.replace(/(?<=.)\uFFFD$/, ''))
}
