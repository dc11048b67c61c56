import { isAbsolute } from 'node:path'
import { ruleForCommand } from '../host/call-rules.ts'
import { hookRules } from '../host/hook-rules.ts'
import { renderForHost } from '../host/render.ts'
import type { HostRule } from '../host/rules.ts'
import type { Render } from '../judge.ts'
import { limits } from '../limits.ts'
import { machineContext } from '../machine.ts'
import { openGuardWith } from '../open.ts'
import { printable } from '../printable.ts'
import type { Request } from './commands.ts'
import { parseObject, readAll } from './input.ts'
import { skipWasmOptimiser } from './one-shot.ts'
import { printJson } from './output.ts'

export async function run(request: Request): Promise<number> {
  const answer = await decide(request).catch((error: Error) => deny(`it could not judge the call: ${error.message}`))
  printJson([answer])
  return 0
}

async function decide({ policy, log }: Request): Promise<object> {
  const bytes = await readAll(process.stdin, limits.jsonLineBytes)
  if (!bytes) throw new Error(`it is longer than the limit of ${limits.jsonLineBytes} bytes`)
  const { hook_event_name: event = 'PreToolUse', tool_name: tool, tool_input: input, cwd } = parseObject(bytes)
  if (event !== 'PreToolUse') throw new Error('the event is not PreToolUse')
  if (typeof tool !== 'string') throw new Error('"tool_name" is not a string')
  if (typeof cwd !== 'string' || !isAbsolute(cwd)) throw new Error('"cwd" is not an absolute path')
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
  if (verdict.allowed) return decision({ ...(asked ? ask(asked) : allow), updatedInput: verdict.input })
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
  return decision({ permissionDecision: 'deny', permissionDecisionReason: printable(`dtree-guard refused: ${reason}`) })
}

function decision(fields: object): object {
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...fields } }
}
