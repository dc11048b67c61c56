import { randomUUID } from 'node:crypto'
import { deliver } from '../../../core/engine/handover.ts'
import type { Options } from '../../../core/engine/options.ts'
import { awaitAsking, follow, isStillOpen, lastReply, openQuestion, type Where } from '../../../core/engine/question.ts'
import type { Work } from '../../../core/engine/work.ts'
import { thisProcess } from '../../../core/store/owner.ts'
import { askInput } from '../../../core/transcript/ask-question.ts'
import type { Answer, Asked } from '../../../core/tree/events.ts'
import { rootKey } from '../../../core/tree/keys.ts'
import { Controller } from '../../shared/controller.ts'
import { plainText } from '../../shared/view/plain.ts'
import { statusLine } from '../../shared/view/status.ts'
import { type EngineCalls, type ModCalls, quietly, type Turns } from '../protocol.ts'
import { parseSlash } from '../slash.ts'

/** The engine's side of one Claude Code process. */
export function pluginSession(mod: ModCalls, options: Options): { calls: EngineCalls; close: () => Promise<void> } {
  let columns = 80
  let turns: Turns = { started: 0, isRunning: false }
  let isDrawDue = false
  let shown = ''
  let openWork: Work | undefined
  /** Whether the status line has to stand in for a pane that did not open. */
  let needsHint = false
  let following: { where: Where; stop: () => void } | undefined
  /** Lets a command that is typed right after a reply wait until that reply has been found on disk. */
  let attaching: Promise<unknown> = Promise.resolve()

  const controller: Controller = new Controller({
    options,
    models: {
      small: prompt => mod.small(prompt),
      inConversation: prompt => mod.inConversation(prompt),
      parentRules: () => mod.parentRules(),
    },
    copy: text => mod.copy(text),
    fill: text => mod.fill(text),
    onChange: redraw,
  })

  function redraw(): void {
    if (!isDrawDue) setImmediate(draw)
    isDrawDue = true
  }

  function draw(): void {
    isDrawDue = false
    const work = controller.latest
    if (work) void deliver(work, answer => send(work, answer))
    // Once a question is over, the pane stays only for its reports.
    if (work === openWork && work?.tree.closed && Object.keys(work.tree.findings).length === 0) quietly(mod.closePane())
    openWork = work?.tree.closed || Object.keys(work?.tree.choices ?? {}).length === 0 ? undefined : work
    const frame = [controller.view(columns), (work && statusLine(work.tree, needsHint)) ?? null] as const
    if (JSON.stringify(frame) !== shown) quietly(mod.show(...frame))
    shown = JSON.stringify(frame)
  }

  async function send({ tree: { asking } }: Work, answer: Answer): Promise<string | undefined> {
    if (asking.forkAt && following && !isStillOpen(following.where.path, asking.id)) return 'the question had closed'
    if (turns.isRunning && !asking.questions) return 'Claude is in the middle of a turn'
    return (await mod.send(answer)) ?? undefined
  }

  function attach(where: Where, asking: Asked, { listen = !asking.questions, keepView = false } = {}): Work {
    if (following?.where.path !== where.path) {
      following?.stop()
      following = { where, stop: follow(controller, where) }
    }
    const work = controller.attach({ ...where, asking }, { keepView })
    if (listen && work.tree.listener !== thisProcess) work.record({ type: 'listening', owner: thisProcess })
    return work
  }

  const calls: EngineCalls = {
    async reply(where, text, turn) {
      const ending = text.trim().slice(-60)
      const found = awaitAsking(where.path, asking => asking.text.trim().endsWith(ending))

      const attached = found.then(asking => {
        // A queued message follows a reply at once. The reply is then answered, not missing from the transcript.
        if (!asking && turns.started > turn) return undefined
        return attach(where, asking ?? { id: randomUUID(), text }, { keepView: true })
      })
      attaching = attached.catch(() => {})
      const work = await attached
      if (!work) return
      needsHint = true
      await work.run('gate', rootKey(0))
      if (!work.tree.isDecision || work.tree.closed) return
      controller.showLatest()
      if (!(await mod.offerPane())) return
      needsHint = false
      await controller.explain()
    },
    async resume(where) {
      const asking = openQuestion(where.path)
      needsHint = true
      if (asking) attach(where, asking)
    },
    async ask(where, id, input) {
      const questions = askInput.safeParse(input).data?.questions
      // Free-text and number questions have no options to lay out.
      if (!questions?.every(({ options }) => options.length > 1)) return false
      const found = await awaitAsking(where.path, asking => asking.id === id)
      attach(where, found ?? { id, text: '', questions }, { listen: true })
      needsHint = false
      void controller.explain()
      return true
    },
    async askOver() {
      controller.latest?.record({ type: 'listening', owner: null })
    },
    async command(where, args) {
      const slash = parseSlash(args)
      await attaching
      needsHint = false
      const question = openQuestion(where.path)
      const tree = controller.latest?.tree
      const isUnsaved = tree !== undefined && !tree.closed && tree.asking.forkAt === undefined
      // A reply that the filter passed over is shown too, with an offer to explain it anyway.
      const asking = isUnsaved ? undefined : (question ?? (args.trim() === '' ? lastReply(where.path) : undefined))
      if (asking) attach(where, asking)
      if (asking || isUnsaved) controller.showLatest()
      if (slash?.needsOptions && (question || isUnsaved)) await controller.explain()
      await slash?.run(controller)
      redraw()
      const view = controller.view(columns)
      return plainText([...view.blocks, { kind: 'gap' }, { kind: 'text', spans: view.footer }])
    },
    act: (action, tree) => controller.act(action, tree ?? undefined),
    async turn(now) {
      turns = now
      // The transcript closes every question that it holds; this closes the others.
      if (controller.latest?.tree.asking.forkAt === undefined) controller.moveOn()
    },
    async leave() {
      await Promise.all([controller.detach(), mod.closePane()])
    },
    async resize(width) {
      columns = width
      redraw()
    },
  }
  return { calls, close: () => controller.close() }
}
