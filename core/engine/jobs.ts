import { randomUUID } from 'node:crypto'
import type { z } from 'zod'
import { openGuardAsFork, type ParentRules } from '../../guard/guard.ts'
import { Ended } from '../ending.ts'
import type { ForkPoint } from '../fork/command.ts'
import { openForkGuard } from '../fork/guard.ts'
import { findHost } from '../fork/host.ts'
import { runFork } from '../fork/run.ts'
import * as prompts from '../model/prompts.ts'
import { parseReply } from '../model/reply.ts'
import { requireProof } from '../proof/require.ts'
import { checkCitations } from '../report/citations.ts'
import type { NewEvent, Usage } from '../tree/events.ts'
import { type Key, parentOf } from '../tree/keys.ts'
import { decisionSchema, optionSchema, reportSchema, sketchSchema } from '../tree/shapes.ts'
import { type Choice, type Option, optionAt, type Run, type Tree, totalUsage } from '../tree/tree.ts'
import type { Options } from './options.ts'

export type ModelReply = { text: string; usage: Usage } | { error: string; usage: Usage }

/** The tool-less model calls that only the plugin can make. `inConversation` answers null when it cannot fork. */
export type HostModels = {
  small: (prompt: string) => Promise<ModelReply | null>
  inConversation: (prompt: string) => Promise<ModelReply | null>
  /** The conversation's rules that no settings file holds. It rejects if they cannot be known. */
  parentRules?: () => Promise<ParentRules>
}

export type Job = {
  run: Run
  tree: Tree
  options: Options
  models?: HostModels
  signal: AbortSignal
  record: (event: NewEvent) => void
  onReply: () => void
  onAnswer: () => void
}

/** An explanation needs no tools, but a model may still try one or two. */
const explainTurns = 4
const latestPointNote = 'The asking message could not be found, so this fork started from the end of the conversation.'

/** Does what a run stands for, and returns the event that completes it. */
export function perform(job: Job): Promise<NewEvent> {
  return { gate, explain, analyse, explore }[job.run.kind](job)
}

async function gate(job: Job): Promise<NewEvent> {
  const text = await counted(job, job.models?.small)(prompts.gatePrompt(job.tree.asking.text))
  return { type: 'gated', run: job.run.id, isDecision: /^\W*yes\b/i.test(text ?? '') }
}

async function explain(job: Job): Promise<NewEvent> {
  const { tree, run, options, models } = job
  const prompt = prompts.explainPrompt(tree.choices[run.key])
  const decision =
    (options.cheap
      ? await askHost(job, models?.small, prompts.sketchPrompt(tree.asking.text), sketchSchema)
      : undefined) ??
    (await askHost(job, models?.inConversation, prompt, decisionSchema)) ??
    (await fork(job, run.key, { prompt, schema: decisionSchema, maxTurns: explainTurns })).value
  return { type: 'explained', run: run.id, decision }
}

async function analyse(job: Job): Promise<NewEvent> {
  const { tree, run, options, models } = job
  const choiceKey = parentOf(run.key)
  const prompt = prompts.analysePrompt(tree.asking.text, ...subject(job))
  // Only the branch's own fork knows what led to a deeper decision.
  const inConversation = tree.findings[choiceKey] ? undefined : models?.inConversation
  const option =
    (await askHost(job, options.cheap ? models?.small : inConversation, prompt, optionSchema)) ??
    (await fork(job, choiceKey, { prompt, schema: optionSchema, maxTurns: explainTurns })).value
  return { type: 'analysed', run: run.id, option }
}

async function explore(job: Job): Promise<NewEvent> {
  const { tree, run, options } = job
  const { maxTurns } = options
  const prompt = prompts.explorePrompt(...subject(job), maxTurns)
  const session = randomUUID()
  job.record({ type: 'started', run: run.id, session })
  const { value, notes } = await fork(job, parentOf(run.key), {
    prompt,
    schema: reportSchema,
    maxTurns,
    keepAs: session,
  })
  const guard = await openGuardAsFork({ cwd: tree.cwd }, { parent: await job.models?.parentRules?.() })
  const checked = checkCitations(value, tree.cwd, guard)
  return { type: 'reported', run: run.id, finding: { ...checked, session, notes } }
}

function subject({ tree, run }: Job): [Choice, Option] {
  const choice = tree.choices[parentOf(run.key)]
  const option = optionAt(tree, run.key)
  if (!choice || !option) throw new Error(`there is no option ${run.key}`)
  return [choice, option]
}

type Ask = HostModels['small'] | undefined

function counted(job: Job, ask: Ask): (prompt: string) => Promise<string | undefined> {
  const calls: { usage: Usage }[] = []
  return async prompt => {
    if (job.signal.aborted) throw new Ended('stopped')
    const reply = await ask?.(prompt)
    if (!reply) return undefined
    calls.push(reply)
    job.record({ type: 'spent', run: job.run.id, usage: totalUsage(calls) })
    if ('error' in reply) throw new Ended('api-error', reply.error)
    return reply.text
  }
}

/** Undefined where the front end cannot make this call, so that a fork has to. */
async function askHost<T>(job: Job, ask: Ask, prompt: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const call = counted(job, ask)
  const reply = await call(prompt)
  if (reply === undefined) return undefined
  let parsed = parseReply(reply, schema)
  if ('problem' in parsed) {
    parsed = parseReply((await call(prompts.repeatWithRepair(prompt, reply, parsed.problem))) ?? '', schema)
  }
  if ('problem' in parsed) throw new Ended('invalid-reply', parsed.problem)
  return parsed.value
}

type ForkTask<T> = { prompt: string; schema: z.ZodType<T>; maxTurns: number; keepAs?: string }

/** Forks the conversation in which the decision at `choice` came up: the real one, or an earlier fork. */
async function fork<T>(job: Job, choice: Key, task: ForkTask<T>): Promise<{ value: T; notes: string[] }> {
  const { tree, run, record } = job
  const host = findHost()
  await requireProof(host, job.signal)
  const notes: string[] = []
  async function from(point: ForkPoint): Promise<T> {
    const events = runFork({
      ...task,
      host,
      env: process.env,
      point,
      openGuard: settings => openForkGuard(point, settings, { expectsCommands: run.kind === 'explore' }),
      timeoutMs: job.options.timeLimit * 1000,
      signal: job.signal,
    })
    for (;;) {
      const { done, value } = await events.next()
      if (done) return value
      if (value.type === 'cached') job.onReply()
      else if (value.type === 'answered') job.onAnswer()
      else if (value.type === 'noted') notes.push(value.note)
      else record({ ...value, run: run.id })
    }
  }
  const parent = tree.findings[choice]
  const { forkAt, effort } = tree.asking
  const latest = {
    cwd: tree.cwd,
    session: parent?.session ?? tree.session,
    effort,
    parent: await job.models?.parentRules?.(),
  }
  if (parent) return { value: await from(latest), notes }
  try {
    if (forkAt) return { value: await from({ ...latest, at: forkAt }), notes }
  } catch (error) {
    if (!(error instanceof Ended && error.ending === 'no-fork-point')) throw error
  }
  return { value: await from(latest), notes: [latestPointNote, ...notes] }
}
