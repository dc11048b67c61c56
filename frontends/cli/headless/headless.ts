import { realpathSync } from 'node:fs'
import { constants } from 'node:os'
import {
  type Conversation,
  conversationsIn,
  findConversation,
  findHost,
  isActive,
  isRoot,
  type Key,
  type LiveTree,
  loadJobs,
  parentOf,
  type Run,
  rootKey,
  Session,
  type Tree,
  UserError,
} from '../../../core/session.ts'
import { printable, skipWasmOptimiser } from '../../../guard/guard.ts'
import { Controller } from '../../shared/controller.ts'
import { plainText } from '../../shared/view/plain.ts'
import { callSummary, doing, missWarning, optionName, usageSummary } from '../../shared/view/words.ts'
import type { ForkFlags } from '../flags.ts'
import { optionsFrom } from '../options.ts'
import { warn } from '../print.ts'
import { pickedIn, questionAt } from './places.ts'

const offeredConversations = 3

export type HeadlessFlags = ForkFlags & {
  json?: boolean
  force?: boolean
  reopen?: boolean
  question?: string
  given?: string[]
  picked?: string[]
}

export type Headless = {
  live: LiveTree
  root: Key
  /** Explains the question at `root`. Only then is it known how many decisions a reply in prose leaves. */
  explain: () => Promise<void>
  /** The options that --picked names. */
  picks: () => Key[]
  /** Puts each --given in the tree. */
  keepGivens: () => void
  /** Waits for a job's end, and throws why if it fails. */
  finish: (running: Promise<Run | undefined>) => Promise<Run>
  /** The screen at `key`, as text. */
  screen: (key: Key) => string
}

/** Opens the conversation's question for `use`, with progress on stderr, and leaves no fork behind. */
export async function withQuestion(flags: HeadlessFlags, use: (headless: Headless) => Promise<void>): Promise<void> {
  const options = optionsFrom(flags)
  findHost()
  const cwd = realpathSync('.')
  const conversation = findConversation(cwd, flags.session)
  if (flags.session === undefined) nameChoice(conversation, cwd)
  const session = new Session(conversation, { options })
  const controller = new Controller(session, { copy: async () => false, onChange: () => {} })
  const live = flags.reopen
    ? session.reopen()
    : (session.find({ orLastReply: flags.force }) ?? (flags.force && session.reopen()))
  if (!live) {
    throw new UserError(
      'This conversation does not end on a question. Try again once Claude asks one, or choose another with --session; --force takes the last reply anyway, and --reopen the last decision, after a rewind.',
    )
  }
  live.observe(narrator(live))
  const root = flags.question ?? rootKey(0)
  const mayComeUp = !live.tree.choices[rootKey(0)] && /^[1-9]$/.test(root)
  if (!mayComeUp) questionAt(live.tree, root)
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => {
      process.on('exit', () => process.exit(128 + constants.signals[signal]))
      void controller.close()
    })
  }
  try {
    await use({
      live,
      root,
      async explain() {
        await finish(live.run('explain', root))
        questionAt(live.tree, root)
      },
      picks: () => pickedIn(live.tree, flags.picked ?? []),
      keepGivens() {
        for (const given of flags.given ?? []) live.addGiven(given)
      },
      finish,
      screen(key) {
        void controller.act({ type: 'open', key })
        return plainText(controller.view(80).blocks)
      },
    })
  } finally {
    await controller.close()
    for (const problem of live.log.problems) warn(problem)
  }
}

/** Unless it is this directory's only one, says which conversation was taken, and offers the next few. */
function nameChoice(taken: Conversation, cwd: string): void {
  const name = ({ session, title }: Conversation): string => printable(`${session.slice(0, 8)}  ${title}`)
  const offers: string[] = []
  for (const other of conversationsIn(cwd)) {
    if (other.session !== taken.session) offers.push(`  or --session ${name(other)}`)
    if (offers.length === offeredConversations) break
  }
  if (offers.length > 0 || taken.cwd !== cwd) console.error([`Conversation ${name(taken)}`, ...offers].join('\n'))
}

async function finish(running: Promise<Run | undefined>): Promise<Run> {
  const run = await running
  if (run?.state === 'done') return run
  throw new UserError(run?.failure?.message ?? 'The question has closed.')
}

/**
 * A fork makes too few checks to repay V8's optimising of the shell parser. Node's own modules load slower once
 * that is switched off, so the code that needs them is loaded first.
 */
export async function prepareForks(): Promise<void> {
  await loadJobs()
  skipWasmOptimiser()
}

/** Prints each line of progress once, and none for runs that had ended before. */
function narrator(live: LiveTree): () => void {
  const told = new Map(live.tree.runs.filter(run => !isActive(run)).map(({ id }) => [id, Number.POSITIVE_INFINITY]))
  let isWarned = false
  return () => {
    for (const run of live.tree.runs) {
      const lines = story(live.tree, run)
      const from = told.get(run.id) ?? 0
      const miss = !isWarned && from === 0 && lines.length > 0 && live.likelyMiss(forkedFrom(run))
      if (miss) console.error(missWarning(miss))
      isWarned ||= Boolean(miss)
      for (const line of lines.slice(from)) console.error(printable(line))
      told.set(run.id, Math.max(from, lines.length))
    }
  }
}

/** The decision whose conversation a run's fork resumes. */
const forkedFrom = ({ kind, key }: Run): Key => (kind === 'explore' || kind === 'analyse' ? parentOf(key) : key)

function story(tree: Tree, run: Run): string[] {
  if (run.startedAt === undefined) return []
  const name = isRoot(run.key) ? 'the question' : optionName(tree, run.key, 40)
  const calls = run.calls.map(
    call => `  ${name}: ${callSummary(call, tree.cwd, 100)}${call.refusal ? ' (refused)' : ''}`,
  )
  const ending = isActive(run) || !run.usage ? [] : [`  ${name}: ${usageSummary(run.usage)}`]
  return [`${doing[run.kind]} ${name}…`, ...calls, ...ending]
}
