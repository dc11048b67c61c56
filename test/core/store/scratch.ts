import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { onTestFinished, vi } from 'vitest'
import type { NewEvent } from '../../../core/tree/events.ts'
import { scratchFolder } from '../transcript/records.ts'
import { opening } from '../tree/events.ts'

/** Gives this test an empty store, and returns its XDG_STATE_HOME. */
export function scratchStore(): string {
  const state = scratchFolder()
  vi.stubEnv('XDG_STATE_HOME', state)
  onTestFinished(() => void vi.unstubAllEnvs())
  return state
}

/** Writes a log as it is given, under any id, and returns its path. */
export function storeTree(state: string, id: string, events: (NewEvent | NewEvent[])[], start = {}): string {
  const path = join(state, 'dtree', 'trees', `${id.padEnd(12, '0')}.jsonl`)
  const all = [{ type: 'opened', format: 1, ...opening, ...start }, ...events.flat()]
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, all.map(event => `${JSON.stringify({ at: Date.UTC(2026, 2, 14), ...event })}\n`).join(''))
  return path
}
