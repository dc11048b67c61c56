import { agentNamed, preToolUse } from '../../agents/agents.ts'
import { ruleForCommand } from '../../host/call-rules.ts'
import { hookRules } from '../../host/in-force.ts'
import { renderForHost } from '../../host/render.ts'
import type { HostRule } from '../../host/rules.ts'
import type { Render } from '../../judge.ts'
import { machineContext } from '../../machine.ts'
import { openGuardWith } from '../../open.ts'
import { printable } from '../../printable.ts'
import { usageError } from '../arguments.ts'
import type { Request } from '../commands.ts'
import { skipWasmOptimiser } from '../one-shot.ts'
import { printJson } from '../output.ts'
import { denial, readHookInput, toUser } from './protocol.ts'

const claude = agentNamed('claude')

/** `hook` without --defer, for a read-only agent: it denies all that the guard does not allow, and on any error. */
export async function hook(request: Request): Promise<number> {
  if (request.agent) usageError('hook', '--agent goes with --defer')
  const answer = await decide(request).catch(error => denial(claude, `it could not judge the call: ${error.message}`))
  printJson([answer])
  return 0
}

async function decide({ policy, log }: Request): Promise<object> {
  const { tool, input, cwd } = await readHookInput(claude.event)
  // The payload's cwd follows the agent. The project it started in still has its say, or leaving would lift its denials.
  const project = process.env.CLAUDE_PROJECT_DIR || undefined
  const start = machineContext(project ?? cwd)
  const { denials, asks } = hookRules(start)
  let asked: HostRule | undefined
  const toRun: Render = approved => {
    asked = ruleForCommand(asks, approved, start.home)
    return renderForHost(Object(input).command, approved)
  }
  const guard = await openGuardWith({ cwd, project, policy, log }, { hostRules: () => denials, toRun })
  skipWasmOptimiser()
  const verdict = guard.checkToolCall({ tool, input })
  if (!verdict.allowed) {
    // A notice, such as that a rule is ignored, matters to the user only when something is refused.
    return { ...denial(claude, verdict.reason, verdict.hint), ...toUser(guard.policyError ?? guard.notices.join('\n')) }
  }
  if (!asked) return preToolUse({ permissionDecision: 'allow', updatedInput: verdict.input })
  const permissionDecisionReason = printable(`${asked.source} has the ask rule ${asked.rule}`)
  return preToolUse({ permissionDecision: 'ask', permissionDecisionReason, updatedInput: verdict.input })
}
