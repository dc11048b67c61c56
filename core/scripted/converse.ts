import { randomUUID } from 'node:crypto'
import { execa } from 'execa'
import { Ended } from '../fork/ending.ts'
import type { Sandbox } from './sandbox.ts'

const timeoutMs = 90_000

/** One turn of the real Claude Code in a sandbox, so that there is a conversation to fork. Resolves to its id. */
export async function converse(
  host: string,
  { project, env }: Pick<Sandbox, 'project' | 'env'>,
  prompt: string,
  signal?: AbortSignal,
): Promise<string> {
  const session = randomUUID()
  const turn = await execa(host, ['-p', '--session-id', session], {
    cwd: project,
    env,
    extendEnv: false,
    input: prompt,
    all: true,
    reject: false,
    timeout: timeoutMs,
    cancelSignal: signal,
    forceKillAfterDelay: 1500,
  })
  if (turn.isCanceled) throw new Ended('stopped')
  if (turn.failed) throw new Ended('crashed', turn.all?.trim() || turn.shortMessage)
  return session
}
