import { preToolUse } from '../agents/agents.ts'
import { ruleForCommand } from '../host/call-rules.ts'
import { hookRules } from '../host/hook-rules.ts'
import { renderForHost } from '../host/render.ts'
import type { HostRule } from '../host/rules.ts'
import type { Render } from '../judge.ts'
import { machineContext } from '../machine.ts'
import { openGuardWith } from '../open.ts'
import { printable } from '../printable.ts'
import { usageError } from './arguments.ts'
import type { Request } from './commands.ts'
import { readHookInput } from './hook-input.ts'
import { skipWasmOptimiser } from './one-shot.ts'
import { printJson } from './output.ts'

export async function run(request: Request): Promise<number> {
  if (request.agent) usageError('hook', '--agent goes with --defer')
  const answer = await decide(request).catch((error: Error) => deny(`it could not judge the call: ${error.message}`))
  printJson([answer])
  return 0
}

async function decide({ policy, log }: Request): Promise<object> {
  const { tool, input, cwd } = await readHookInput('PreToolUse')
  // The payload's cwd follows the agent. The project it started in still has its say, or leaving would lift its denials.
  const project = process.env.CLAUDE_PROJECT_DIR || undefined
  const start = machineContext(project ?? cwd)
  const { denials, asks } = hookRules(start)
  let asked: HostRule | undefined
  const toRun: Render = approved => {
    asked = ruleForCommand(asks, approved, start.home)
    return renderForHost(Object(input).command, approved)
  }
  const guard = await openGuardWith(
    { cwd, project, policy, log },
    { hostRules: () => denials, renderWith: () => toRun },
  )
  skipWasmOptimiser()
  const verdict = guard.checkToolCall({ tool, input })
  if (verdict.allowed) return preToolUse({ ...(asked ? ask(asked) : allow), updatedInput: verdict.input })
  // The reason goes to the model, and this to the user. An ignored rule matters when something is refused.
  const systemMessage = printable(guard.policyError ?? guard.notices.join('\n'))
  const reason = verdict.hint ? `${verdict.reason}\nHint: ${verdict.hint}` : verdict.reason
  return { ...deny(reason), ...(systemMessage && { systemMessage: `dtree-guard: ${systemMessage}` }) }
}

const allow = { permissionDecision: 'allow' }

function ask({ source, rule }: HostRule): object {
  return { permissionDecision: 'ask', permissionDecisionReason: printable(`${source} has the ask rule ${rule}`) }
}

function deny(reason: string): object {
  return preToolUse({
    permissionDecision: 'deny',
    permissionDecisionReason: printable(`dtree-guard refused: ${reason}`),
  })
}
