import { resolve } from 'node:path'
import { type Agent, agentNamed } from '../../agents/agents.ts'
import { openEverydayGuard } from '../../everyday/open.ts'
import { describeInstead } from '../../match/tables.ts'
import type { Request } from '../commands.ts'
import { skipWasmOptimiser } from '../one-shot.ts'
import { printJson } from '../output.ts'
import { denial, readHookInput, toUser } from './protocol.ts'

/** `hook --defer`. An answer without a decision leaves the call to the agent, as if there were no hook. */
export async function defer(request: Request): Promise<number> {
  const agent = agentNamed(request.agent ?? 'claude')
  const answer = await decide(agent, request).catch(error => toUser(`it could not judge the call: ${error.message}`))
  printJson([answer])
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
    const { openLog } = await import('../../log/append.ts')
    openLog({ cwd, project, by: 'defer' }, guard.policy)(call, verdict)
  }
  if (verdict.allowed) return agent.approve?.(verdict.input) ?? {}
  const hint = verdict.hint === describeInstead ? undefined : verdict.hint
  return { ...(verdict.denied && denial(agent, verdict.reason, hint)), ...toUser(guard.policyError) }
}
