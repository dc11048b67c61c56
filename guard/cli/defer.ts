import { resolve } from 'node:path'
import { type Agent, agentNamed } from '../agents/agents.ts'
import { openEverydayGuard } from '../everyday/open.ts'
import { describeInstead } from '../match/tables.ts'
import { printable } from '../printable.ts'
import type { Request } from './commands.ts'
import { readHookInput } from './hook-input.ts'
import { skipWasmOptimiser } from './one-shot.ts'
import { printJson } from './output.ts'

/** `hook --defer`. An answer without a decision leaves the call to the agent, as if there were no hook. */
export async function run(request: Request): Promise<number> {
  const agent = agentNamed(request.agent ?? 'claude')
  printJson([
    await decide(agent, request).catch((error: Error) => tell(`it could not judge the call: ${error.message}`)),
  ])
  return 0
}

async function decide(agent: Agent, { policy, log }: Request): Promise<object> {
  const sent = await readHookInput(agent.event)
  const translate = Object.hasOwn(agent.tools, sent.tool) && agent.tools[sent.tool]
  if (!translate) return {}
  const { folder, ...call } = translate(Object(sent.input))
  const cwd = resolve(sent.cwd, typeof folder === 'string' ? folder : '.')
  const project = process.env.CLAUDE_PROJECT_DIR || sent.cwd
  const onlyDenies = !agent.approve
  const guard = await openEverydayGuard({ cwd, project, policy, onlyDenies })
  skipWasmOptimiser()
  const verdict = await guard.checkToolCall(call)
  // Where the hook only denies, a call that it lets be has had no verdict.
  if (log && (verdict.denied || !onlyDenies)) {
    const { openLog } = await import('../log/append.ts')
    openLog({ cwd, project, by: 'defer' }, guard.policy)(call, verdict)
  }
  if (verdict.allowed) return agent.approve?.(verdict.input) ?? {}
  const message = guard.policyError ? tell(guard.policyError) : {}
  if (!verdict.denied) return message
  const hint = verdict.hint && verdict.hint !== describeInstead ? `\nHint: ${verdict.hint}` : ''
  return { ...agent.deny(printable(`dtree-guard refused: ${verdict.reason}${hint}`)), ...message }
}

/** All three agents show this to the user. */
function tell(message: string): object {
  return { systemMessage: printable(`dtree-guard: ${message}`) }
}
