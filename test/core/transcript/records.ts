import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'

/** A string is written as it is; an object becomes a record. */
export type Row = string | Record<string, unknown>

export const QUESTIONS = [
  {
    question: 'Which database?',
    header: 'Database',
    multiSelect: false,
    options: [
      { label: 'SQLite', description: 'One file' },
      { label: 'Postgres', description: 'A server' },
    ],
  },
]

export const user = (uuid: string, content: unknown, more = {}): Row => ({
  type: 'user',
  uuid,
  message: { content },
  ...more,
})
export const system = (uuid: string, subtype: string, more = {}): Row => ({ type: 'system', uuid, subtype, ...more })
export const attachment = (uuid: string, value = {}): Row => ({ type: 'attachment', uuid, attachment: value })
export const result = (uuid: string, id: string, more = {}): Row =>
  user(uuid, [{ type: 'tool_result', tool_use_id: id }], more)

/** Blocks whose uuids share a first letter belong to one message. */
export function block(uuid: string, content: object, message = {}): Row {
  return {
    type: 'assistant',
    uuid,
    requestedModel: 'opus',
    message: { id: uuid[0], model: 'opus', stop_reason: null, content: [content], ...message },
  }
}
export const say = (uuid: string, text: string, message = {}): Row => block(uuid, { type: 'text', text }, message)
export const call = (uuid: string, id: string): Row => block(uuid, { type: 'tool_use', id, name: 'Bash', input: {} })
export function ask(uuid: string, id: string, questions: unknown = QUESTIONS): Row {
  return block(uuid, { type: 'tool_use', id, name: 'AskUserQuestion', input: { questions } })
}

/** Each record is the child of the one before, unless it names a parent. */
export function jsonLines(rows: Row[]): string {
  let parentUuid: unknown = null
  const lines = rows.map(row => {
    if (typeof row === 'string') return row
    const line = JSON.stringify({ parentUuid, ...row })
    if (!row.isSidechain) parentUuid = row.uuid
    return line
  })
  return `${lines.join('\n')}\n`
}

export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'dtree-')))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return folder
}

export function fileOf(content: string | Uint8Array): string {
  const path = join(scratchFolder(), 'transcript.jsonl')
  writeFileSync(path, content)
  return path
}

export const transcript = (...rows: Row[]): string => fileOf(jsonLines(rows))
