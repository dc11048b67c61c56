import type * as z from 'zod'
import { openGuardAsFork } from '../../guard/guard.ts'
import { Ended } from '../ending.ts'
import type { ForkPoint, SettingsInForce } from '../fork/command.ts'
import type { Progress } from '../fork/events.ts'
import { type ForkGuard, openForkGuard } from '../fork/guard.ts'
import { findHost } from '../fork/host.ts'
import { runFork } from '../fork/run.ts'
import { endingOf } from '../model/failure.ts'
import { repeatWithRepair } from '../model/prompts.ts'
import { parseReply } from '../model/reply.ts'
import { requireProof } from '../proof/require.ts'
import { NamedFiles } from '../report/files.ts'
import { readTools } from '../transcript/prefix.ts'
import type { Key } from '../tree/keys.ts'
import { isFinding, totalUsage } from '../tree/tree.ts'
import type { HostModel, Job, ModelReply } from './job.ts'

// The two ways in which a job reaches a model: a call through the front end, and a fork.

type Request<T> = { prompt: string; schema: z.ZodType<T> }
type TextReply = Extract<ModelReply, { text: string }>

const latestPointNote = 'The asking message could not be found, so this fork started from the end of the conversation.'

/** Undefined where the front end cannot make the call. What it yields as spent includes the `earlier` calls. */
export async function* callHost(
  job: Job,
  model: HostModel | undefined,
  prompt: string,
  ...earlier: TextReply[]
): Progress<TextReply | undefined> {
  if (job.signal.aborted) throw new Ended('stopped')
  const reply = await model?.(prompt)
  if (!reply) return undefined
  yield { type: 'spent', usage: totalUsage([...earlier, reply]) }
  if ('error' in reply) throw endingOf(reply)
  return reply
}

/** A checked reply, with one repair if need be. Undefined where the front end cannot make the call. */
export async function* askHost<T>(
  job: Job,
  model: HostModel | undefined,
  request: Request<T>,
): Progress<T | undefined> {
  const reply = yield* callHost(job, model, request.prompt)
  if (!reply) return undefined
  let parsed = parseReply(reply.text, request.schema)
  if ('problem' in parsed) {
    const repaired = yield* callHost(job, model, repeatWithRepair(request.prompt, reply.text, parsed.problem), reply)
    parsed = parseReply(repaired?.text ?? '', request.schema)
  }
  if ('problem' in parsed) throw new Ended('invalid-reply', parsed.problem)
  return parsed.value
}

type ForkOptions = {
  maxTurns: number
  keepAs?: string
  /** A later fork of the branch at `choice`, to start from instead. */
  resume?: string
  refusesTools?: boolean
  onSettings?: (settings: Promise<SettingsInForce>) => void
}

const noTools: ForkGuard = {
  checkToolCall: () => ({ allowed: false, code: 'tool', reason: 'no tool is used here', hint: 'reply now' }),
}

/** Forks the conversation in which the decision at `choice` came up: the real one, or an earlier fork. */
export async function* askFork<T>(
  { tree, run, options, models, transcript, signal }: Job,
  choice: Key,
  request: Request<T> & ForkOptions,
): Progress<T> {
  const host = findHost()
  await requireProof(host, signal)
  const env = { ...process.env, ...(await models?.login?.()) }
  const from = (point: ForkPoint): Progress<T> =>
    runFork({
      ...request,
      host,
      env,
      point,
      openGuard: async settings => {
        request.onSettings?.(settings)
        return request.refusesTools ? noTools : openForkGuard(point, settings, { expectsCommands: isFinding(run) })
      },
      timeoutMs: options.timeLimit * 1000,
      signal,
    })
  const above = tree.findings[choice]
  const { forkAt, model, effort } = tree.asking
  const latest = {
    cwd: tree.cwd,
    session: request.resume ?? above?.session ?? tree.session,
    model,
    effort,
    tools: transcript ? readTools(transcript) : undefined,
    parent: await models?.parentRules?.(),
  }
  if (above) return yield* from(latest)
  try {
    if (forkAt) return yield* from({ ...latest, at: forkAt })
  } catch (error) {
    if (!(error instanceof Ended && error.ending === 'no-fork-point')) throw error
  }
  yield { type: 'noted', note: latestPointNote }
  return yield* from(latest)
}

/**
 * A fork that reads the repository, and the files to check its reply against. They are read under the rules that the
 * fork had: a diff shows lines that the model did not write, and some rules are in no file that dtree could find.
 */
export async function* investigate<T>(
  job: Job,
  choice: Key,
  request: Request<T> & ForkOptions,
): Progress<{ found: T; files: NamedFiles }> {
  const { cwd } = job.tree
  let settings: Promise<SettingsInForce> | undefined
  const onSettings = (inForce: Promise<SettingsInForce>): void => {
    settings = inForce
  }
  const found = yield* askFork(job, choice, { ...request, onSettings })
  const told = { sources: (await settings)?.sources, parent: await job.models?.parentRules?.() }
  return { found, files: new NamedFiles(cwd, await openGuardAsFork({ cwd }, told)) }
}
