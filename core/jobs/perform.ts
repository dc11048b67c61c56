import { randomUUID } from 'node:crypto'
import { openGuardAsFork } from '../../guard/guard.ts'
import * as prompts from '../model/prompts.ts'
import { checkCitations } from '../report/citations.ts'
import { parentOf } from '../tree/keys.ts'
import { decisionSchema, optionSchema, reportSchema, sketchSchema } from '../tree/shapes.ts'
import { type Choice, type Option, optionAt } from '../tree/tree.ts'
import { askFork, askHost, callHost } from './ask.ts'
import type { Job, JobProgress } from './job.ts'

/** An explanation needs no tools, but a model may still try one or two. */
const explainTurns = 4

export function perform(job: Job): JobProgress {
  return { gate: classifyReply, explain, analyse, explore }[job.run.kind](job)
}

async function* classifyReply(job: Job): JobProgress {
  const reply = yield* callHost(job, job.models?.small, prompts.isDecisionPrompt(job.tree.asking.text))
  return { type: 'gated', run: job.run.id, isDecision: /^\W*yes\b/i.test(reply?.text ?? '') }
}

async function* explain(job: Job): JobProgress {
  const { tree, run, options, models } = job
  const sketch = { prompt: prompts.sketchPrompt(tree.asking.text), schema: sketchSchema }
  const full = { prompt: prompts.explainPrompt(tree.choices[run.key]), schema: decisionSchema }
  const decision =
    (yield* askHost(job, options.cheap ? models?.small : undefined, sketch)) ??
    (yield* askHost(job, models?.inConversation, full)) ??
    (yield* askFork(job, run.key, { ...full, maxTurns: explainTurns }))
  return { type: 'explained', run: run.id, decision }
}

async function* analyse(job: Job): JobProgress {
  const { tree, run, options, models } = job
  const choice = parentOf(run.key)
  const request = { prompt: prompts.analysePrompt(tree.asking.text, ...subject(job)), schema: optionSchema }
  // Only the branch's own fork knows what led to a deeper decision.
  const inConversation = tree.findings[choice] ? undefined : models?.inConversation
  const option =
    (yield* askHost(job, options.cheap ? models?.small : inConversation, request)) ??
    (yield* askFork(job, choice, { ...request, maxTurns: explainTurns }))
  return { type: 'analysed', run: run.id, option }
}

async function* explore(job: Job): JobProgress {
  const { tree, run, options } = job
  const { maxTurns } = options
  const prompt = prompts.explorePrompt(...subject(job), maxTurns)
  const session = randomUUID()
  yield { type: 'started', session }
  const report = yield* askFork(job, parentOf(run.key), { prompt, schema: reportSchema, maxTurns, keepAs: session })
  const guard = await openGuardAsFork({ cwd: tree.cwd }, { parent: await job.models?.parentRules?.() })
  const checked = checkCitations(report, tree.cwd, guard)
  return { type: 'reported', run: run.id, finding: { ...checked, session, notes: [] } }
}

function subject({ tree, run }: Job): [Choice, Option] {
  const choice = tree.choices[parentOf(run.key)]
  const option = optionAt(tree, run.key)
  if (!choice || !option) throw new Error(`there is no option ${run.key}`)
  return [choice, option]
}
