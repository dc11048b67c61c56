import { setTimeout as sleep } from 'node:timers/promises'
import type { Options } from '../../../core/engine/options.ts'
import { awaitAsking, follow, lastReply, openQuestion } from '../../../core/engine/question.ts'
import type { Work } from '../../../core/engine/work.ts'
import type { Conversation } from '../../../core/transcript/locate.ts'
import { isActive } from '../../../core/tree/tree.ts'
import { Controller } from '../../shared/controller.ts'

export type Watch = {
  conversation: Conversation
  controller: Controller
  /** Shows the open question, or else the last reply. */
  showLatest: () => void
  /** Resolves once its forks are gone. */
  close: () => Promise<void>
}

/** A transcript written this recently may still lack the records that end its turn. */
const settledMs = 500
/** How long a plugin gets to start its check of a fresh reply, which may save the cost of explaining it. */
const gateMs = 1500

/** Keeps a controller on whatever one conversation waits on. */
export function watch(conversation: Conversation, cwd: string, options: Options, onChange: () => void): Watch {
  const { session, path, modifiedAt } = conversation
  const controller: Controller = new Controller({ options, onChange, copy })
  /** Each question is explained unasked once, so that Stop and a failure are final. */
  const explained = new WeakSet<Work>()
  let isClosed = false
  let growths = 0

  async function copy(text: string): Promise<boolean> {
    const { isCopied, caveat } = await (await import('./clipboard.ts')).copyToClipboard(text)
    controller.tell(caveat)
    return isCopied
  }

  async function show(orLastReply: boolean, graceMs: number): Promise<void> {
    const question = openQuestion(path)
    const asking = question ?? (orLastReply ? lastReply(path) : undefined)
    if (!controller.latest) controller.tell(undefined)
    if (!asking || isClosed) return
    const work = controller.attach({ session, cwd, path, asking })
    if (!question || explained.has(work)) return
    explained.add(work)
    await sleep(question.questions ? 0 : graceMs)
    work.poll()
    await work.until(({ runs }) => !runs.some(run => run.kind === 'gate' && isActive(run)))
    if (!isClosed && controller.latest === work && work.tree.isDecision !== false) await controller.explain()
  }

  async function showOnceSettled(): Promise<void> {
    const growth = ++growths
    await awaitAsking(path, () => true)
    // A plain reply does not push aside a decision, or the news that its answer arrived.
    const hasDecision = Object.keys(controller.latest?.tree.choices ?? {}).length > 0
    if (growth === growths) await show(!hasDecision, gateMs)
  }

  const report = (error: Error): void => controller.tell(error.message)
  const showLatest = (): void => void show(true, 0).catch(report)
  const stop = follow(controller, { session, path, cwd }, () => void showOnceSettled().catch(report))
  if (Date.now() - modifiedAt > settledMs) showLatest()
  else controller.tell('Reading the conversation…')
  return {
    conversation,
    controller,
    showLatest,
    close() {
      isClosed = true
      stop()
      return controller.close()
    },
  }
}
