import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { stateDirectory } from '../../guard/xdg.ts'
import { UserError } from '../errors.ts'
import { type EventOf, eventSchema, type NewEvent, type TreeEvent, treeFormat } from '../tree/events.ts'
import { openTree, reduce } from '../tree/reduce.ts'
import type { Tree } from '../tree/tree.ts'
import { appendLine, readLines } from './file.ts'

export const treesDirectory = (): string => join(stateDirectory(), 'trees')
export const treePath = (id: string): string => join(treesDirectory(), `${id}.jsonl`)

/** Both front ends derive the same id from the question, so neither has to search the store. */
export function treeId(session: string, askingId: string): string {
  return createHash('sha256').update(`${session}\n${askingId}`).digest('hex').slice(0, 12)
}

/** A stored tree, or undefined where there is none. Throws a UserError for one of a newer format. */
export function readTree(id: string): Tree | undefined {
  return fold(undefined, parseEvents(readLines(treePath(id), 0).lines, id))
}

function parseEvents(lines: string[], id: string): TreeEvent[] {
  return lines.flatMap(line => {
    let json: { format?: unknown } | null
    try {
      json = JSON.parse(line)
    } catch {
      return []
    }
    if (typeof json?.format === 'number' && json.format > treeFormat) {
      throw new UserError(`${treePath(id)} has format ${json.format}, from a newer dtree: upgrade dtree to open it.`)
    }
    return eventSchema.safeParse(json).data ?? []
  })
}

function fold(start: Tree | undefined, events: TreeEvent[]): Tree | undefined {
  return events.reduce((tree, event) => {
    if (tree) return reduce(tree, event)
    return event.type === 'opened' ? openTree(event) : undefined
  }, start)
}

/** One tree's append-only log. Events that cannot be written are kept in memory, and written once they can be. */
export class TreeLog {
  readonly id: string
  tree: Tree
  /** Why the latest events are not on disk yet. */
  saveProblem: string | undefined
  readonly #opened: EventOf<'opened'>
  #saved: Tree | undefined
  #unsaved: TreeEvent[] = []
  #offset = 0

  constructor(opening: Pick<Tree, 'session' | 'cwd' | 'asking'>) {
    this.id = treeId(opening.session, opening.asking.id)
    const { session, cwd, asking } = opening
    this.#opened = { type: 'opened', at: Date.now(), format: treeFormat, session, cwd, asking }
    this.tree = openTree(this.#opened)
    this.sync()
  }

  /** Returns the tree with this event and every earlier one from other processes. */
  append(event: NewEvent): Tree {
    if (!this.#saved && this.#unsaved.length === 0) this.#unsaved.push(this.#opened)
    this.#unsaved.push({ ...event, at: Date.now() })
    this.sync()
    return this.tree
  }

  sync(): void {
    this.saveProblem = undefined
    this.#guarded(() => {
      for (const event of [...this.#unsaved]) {
        appendLine(treePath(this.id), JSON.stringify(event))
        this.#unsaved.shift()
      }
    })
    this.#guarded(() => {
      const { lines, end } = readLines(treePath(this.id), this.#offset)
      this.#saved = fold(this.#saved, parseEvents(lines, this.id))
      this.#offset = end
    })
    this.tree = fold(this.#saved, this.#unsaved) ?? this.tree
  }

  #guarded(useDisk: () => void): void {
    try {
      useDisk()
    } catch (error) {
      if (error instanceof UserError) throw error
      this.saveProblem = `This tree is not being saved (${(error as Error).message}). It is kept in memory, and saved once ${treesDirectory()} can be written.`
    }
  }
}
