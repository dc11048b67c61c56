import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs'
import { dirname } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { TreeLog, treePath, treesDirectory } from '../../../core/store/log.ts'
import { readStored } from '../../../core/store/stored.ts'
import { explained, opening, queued, reported } from '../tree/events.ts'
import { scratchStore } from './scratch.ts'

beforeEach(() => void scratchStore())

function explainedLog() {
  const log = new TreeLog(opening)
  for (const event of explained()) log.append(event)
  return { log, path: treePath(log.id) }
}

const labels = (log: TreeLog) => log.tree.choices[1]?.options.map(({ label }) => label)

test('opening a tree writes nothing', () => {
  new TreeLog(opening).sync()
  expect(existsSync(treesDirectory())).toBe(false)
})

test('a log is private whatever the umask', () => {
  const umask = process.umask(0)
  const { path } = explainedLog()
  process.umask(umask)
  const modes = [path, dirname(path), dirname(dirname(path))].map(each => statSync(each).mode & 0o777)
  expect(modes).toEqual([0o600, 0o700, 0o700])
})

test('of two writers that have not seen each other, the first in the log owns the branch', () => {
  const { log } = explainedLog()
  const other = new TreeLog(opening)
  log.append(queued('first', '1.a'))
  other.append(queued('second', '1.a'))
  log.sync()
  expect(other.tree.runs.map(({ id }) => id)).toEqual(['explain 1', 'first'])
  expect(log.tree).toEqual(other.tree)
})

test('a last line torn at any byte costs only itself, and is said', () => {
  const { log, path } = explainedLog()
  log.append({ type: 'added', key: '1', label: 'Before' })
  const whole = readFileSync(path)
  const last = Buffer.from('{"type":"added","key":"1","label":"日本語","at":1}')
  for (let length = 1; length < last.length; length++) {
    writeFileSync(path, Buffer.concat([whole, last.subarray(0, length)]))
    expect(readStored(log.id)?.notice).toBe(`Skipped 1 unreadable line of ${path}.`)
    new TreeLog(opening).append({ type: 'added', key: '1', label: 'After' })
    expect(labels(new TreeLog(opening))).toEqual(['SQLite', 'Postgres', 'Before', 'After'])
  }
  expect(new TreeLog(opening).problems).toEqual([`Skipped 1 unreadable line of ${path}.`])
})

test('a last line that lacks only its newline counts, once', () => {
  const { log, path } = explainedLog()
  log.append(queued('run', '1.a'))
  log.append({ type: 'called', run: 'run', call: { tool: 'Read', subject: 'a' } })
  truncateSync(path, statSync(path).size - 1)
  const reader = new TreeLog(opening)
  expect(reader.tree.runs[1]?.calls).toHaveLength(1)
  expect(reader.append(reported('run', 'SQLite')).runs[1]).toMatchObject({ state: 'done', calls: [{ subject: 'a' }] })
  expect(reader.problems).toEqual([])
})

test('a line that is still being written is read when it is whole', () => {
  const { log, path } = explainedLog()
  appendFileSync(path, '{"type":"added","key":"1",')
  log.sync()
  appendFileSync(path, '"label":"Slow","at":1}\n')
  log.sync()
  expect(labels(log)).toContain('Slow')
  expect(log.problems).toEqual([])
})

test('lines that are not events are skipped and counted', () => {
  const { log, path } = explainedLog()
  appendFileSync(
    path,
    'null\n\0\0\0\n{"type":"unheard-of","at":1}\n{"type":"added","key":"__proto__","label":"x","at":1}\n',
  )
  log.append({ type: 'added', key: '1', label: 'After' })
  expect(labels(log)).toEqual(['SQLite', 'Postgres', 'After'])
  expect(log.problems).toEqual([`Skipped 4 unreadable lines of ${path}.`])
})

test('a newer format is refused, and never written to even if it appears later', () => {
  const early = new TreeLog(opening)
  const path = treePath(early.id)
  const newer = '{"type":"born","format":2}\n'
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, newer)
  expect(() => new TreeLog(opening)).toThrow(`${path} has format 2, from a newer dtree: upgrade dtree to open it.`)
  for (const event of explained()) early.append(event)
  expect(early.problems).toEqual([expect.stringMatching(/not being saved.*upgrade dtree/)])
  expect(labels(early)).toEqual(['SQLite', 'Postgres'])
  expect(readFileSync(path, 'utf8')).toBe(newer)
})

test('a tree whose file is removed starts again', () => {
  const { log, path } = explainedLog()
  rmSync(path)
  log.sync()
  expect(log.tree.choices).toEqual({})
  expect(existsSync(path)).toBe(false)
  for (const event of explained()) log.append(event)
  expect(labels(log)).toEqual(['SQLite', 'Postgres'])
  expect(readStored(log.id)).toEqual({ id: log.id, tree: log.tree })
})

test('a closed question stays closed when its file is removed', () => {
  const { log, path } = explainedLog()
  log.append({ type: 'closed', reply: 'SQLite' })
  rmSync(path)
  log.sync()
  expect(log.tree.closed?.reply).toBe('SQLite')
  expect(log.append(queued('late', '1', 'explain')).runs).toEqual([])
})
