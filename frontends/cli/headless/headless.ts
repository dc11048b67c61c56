import { realpathSync } from 'node:fs'
import { constants } from 'node:os'
import {
  findHost,
  findTranscript,
  isActive,
  type JobKind,
  type Key,
  type LiveTree,
  type Run,
  rootKeys,
  Session,
  type Tree,
  UserError,
} from '../../../core/session.ts'
import { printable } from '../../../guard/guard.ts'
import { Controller } from '../../shared/controller.ts'
import { plainText } from '../../shared/view/plain.ts'
import { callSummary, doing, optionName, usageSummary } from '../../shared/view/words.ts'
import type { ForkFlags } from '../flags.ts'
import { optionsFrom } from '../options.ts'
import { warn } from '../print.ts'

export type HeadlessFlags = ForkFlags & { json?: boolean; force?: boolean; question: string }

export type Headless = {
  live: LiveTree
  root: Key
  /** Runs a job to its end, and throws why if it fails. */
  finish: (kind: JobKind, key: Key) => Promise<void>
  /** The screen at `key`, as text. */
  screen: (key: Key) => string
}

/** Opens the conversation's question for `use`, with progress on stderr, and leaves no fork behind. */
export async function withQuestion(flags: HeadlessFlags, use: (headless: Headless) => Promise<void>): Promise<void> {
  const options = optionsFrom(flags)
  findHost()
  const cwd = realpathSync('.')
  const session = new Session({ ...findTranscript(cwd, flags.session), cwd }, { options })
  const controller = new Controller(session, { copy: async () => false, onChange: () => {} })
  const live = session.find({ orLastReply: flags.force })
  if (!live) {
    throw new UserError(
      'This conversation does not end on a question. Try again once Claude asks one, or choose another with --session; --force takes the last reply anyway.',
    )
  }
  live.observe(narrator(live))
  const root = rootKeys(live.tree).find(key => key === flags.question)
  if (!root) throw new UserError(`--question must be one of: ${rootKeys(live.tree).join(', ')}.`)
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
      async finish(kind, key) {
        const run = await live.run(kind, key)
        if (run?.state === 'done') return
        throw new UserError(run?.failure?.message ?? 'The question has closed.')
      },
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

/** Prints each line of progress once, and none for runs that had ended before. */
function narrator(live: LiveTree): () => void {
  const told = new Map(live.tree.runs.filter(run => !isActive(run)).map(({ id }) => [id, Number.POSITIVE_INFINITY]))
  return () => {
    for (const run of live.tree.runs) {
      const lines = story(live.tree, run)
      const from = told.get(run.id) ?? 0
      for (const line of lines.slice(from)) console.error(printable(line))
      told.set(run.id, Math.max(from, lines.length))
    }
  }
}

function story(tree: Tree, run: Run): string[] {
  if (run.startedAt === undefined) return []
  const name = run.kind === 'explain' ? 'the question' : optionName(tree, run.key, 40)
  const calls = run.calls.map(
    call => `  ${name}: ${callSummary(call, tree.cwd, 100)}${call.refusal ? ' (refused)' : ''}`,
  )
  const ending = isActive(run) || !run.usage ? [] : [`  ${name}: ${usageSummary(run.usage)}`]
  return [`${doing[run.kind]} ${name}…`, ...calls, ...ending]
}
