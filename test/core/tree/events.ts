import { thisProcess } from '../../../core/store/owner.ts'
import type { Question } from '../../../core/transcript/question.ts'
import type { JobKind, NewEvent } from '../../../core/tree/events.ts'
import { openTree, reduce } from '../../../core/tree/reduce.ts'
import type { Tree } from '../../../core/tree/tree.ts'
import { decision, question, report } from '../../support/story.ts'

// The story's events, for tests that need a tree and no model.

export const opening = {
  session: '11111111-1111-4111-8111-111111111111',
  cwd: '/home/ada/shop',
  asking: { id: 'asking', text: question } as Question,
}

/** No process has this id. */
export const deadOwner = '4194305:1'

export const ask = (question: string, labels: string[], multiSelect = false) => ({
  question,
  header: '',
  multiSelect,
  options: labels.map(label => ({ label, description: `About ${label}` })),
})

export const queued = (run: string, key: string, kind: JobKind = 'explore', owner = thisProcess): NewEvent => ({
  type: 'queued',
  run,
  kind,
  key,
  owner,
})

export const explained = (what: object = decision, key = '1'): NewEvent[] => [
  queued(`explain ${key}`, key, 'explain'),
  { type: 'explained', run: `explain ${key}`, decision: what } as NewEvent,
]

export function reported(run: string, label: string, more = {}, finding = {}): NewEvent {
  const plain = report(label, more)
  const evidence = plain.evidence.map((each, index) => ({ ...each, verified: index === 0 }))
  const whole = { report: { ...plain, evidence }, session: run, files: [], notes: [], ...finding }
  return { type: 'reported', run, finding: whole } as NewEvent
}

/** The run's name is also its fork's session. */
export const explored = (run: string, key: string, label: string, more = {}, finding = {}): NewEvent[] => [
  queued(run, key),
  { type: 'started', run, session: run },
  reported(run, label, more, finding),
]

export const confirmed = (id: string, text = 'SQLite', picks = ['1.a']): NewEvent => ({
  type: 'confirmed',
  answer: { id, text, picks },
})

export const handed = (id: string, ...states: string[]): NewEvent[] =>
  states.map(state => ({ type: 'handed', id, state }) as NewEvent)

export const after = (tree: Tree, ...events: (NewEvent | NewEvent[])[]): Tree =>
  events.flat().reduce((now, event) => reduce(now, { ...event, at: 1000 }), tree)

export const opened = (asking: Partial<Question> = {}): Tree =>
  openTree({ type: 'opened', at: 0, format: 1, ...opening, asking: { ...opening.asking, ...asking } })

export const treeWith = (...events: (NewEvent | NewEvent[])[]): Tree => after(opened(), explained(), ...events)
