import type { z } from 'zod'
import { repairPrompt } from '../model/prompts.ts'
import { type Parsed, parseReply } from '../model/reply.ts'
import { type ForkPoint, forkArguments, forkEnvironment } from './command.ts'
import { ForkConversation, type ForkWatcher } from './conversation.ts'
import { asEnded, Ended } from './ending.ts'
import type { ToolGuard } from './permission.ts'
import { startHost } from './process.ts'

export type ForkRequest<T> = ForkWatcher & {
  host: string
  env: NodeJS.ProcessEnv
  point: ForkPoint
  /** The id to save the fork's conversation under. Without one, nothing is saved. */
  keepAs?: string
  prompt: string
  schema: z.ZodType<T>
  /** Called once Claude Code is starting, so that the two load side by side. If it throws, no prompt is sent. */
  openGuard: () => Promise<ToolGuard>
  timeoutMs: number
  maxTurns: number
  signal?: AbortSignal
  /** A valid reply is in. Called before its cost is reported. */
  onAnswer?: () => void
}

/** Runs one guarded fork and returns its checked reply, or throws an Ended. Either way the process is gone. */
export async function runFork<T>(request: ForkRequest<T>): Promise<T> {
  const { point, signal, timeoutMs } = request
  if (signal?.aborted) throw new Ended('stopped')
  const args = forkArguments(point, request.maxTurns, request.keepAs)
  const host = startHost(request.host, args, point.cwd, forkEnvironment(request.env))
  let cutShort: Ended | undefined
  const cut = (ended: Ended): void => {
    cutShort ??= ended
    void host.kill()
  }
  const stop = (): void => cut(new Ended('stopped'))
  const timer = setTimeout(() => cut(new Ended('timed-out', `${timeoutMs / 1000} s`)), timeoutMs)
  signal?.addEventListener('abort', stop)
  try {
    const conversation = new ForkConversation(host, request)
    // Reading starts at once: execa discards output that nobody is reading yet.
    const [, guard] = await Promise.all([conversation.checkSettings(), request.openGuard()])
    const ask = async (prompt: string): Promise<Parsed<T>> => {
      const { text, usage } = await conversation.ask(prompt, guard)
      const parsed = parseReply(text, request.schema)
      if ('value' in parsed) request.onAnswer?.()
      request.onUsage?.(usage)
      return parsed
    }
    let parsed = await ask(request.prompt)
    if ('problem' in parsed && !cutShort) parsed = await ask(repairPrompt(parsed.problem))
    if ('problem' in parsed) throw new Ended('invalid-reply', parsed.problem)
    await host.finish()
    return parsed.value
  } catch (error) {
    await host.kill()
    const ended = cutShort ?? asEnded(error)
    const isAboutPoint = ended.ending === 'crashed' && point.at !== undefined && ended.message.includes(point.at)
    throw isAboutPoint ? new Ended('no-fork-point') : ended
  } finally {
    clearTimeout(timer)
    signal?.removeEventListener('abort', stop)
  }
}
