import type { Guard } from '../../guard/open.ts'
import type { ToolVerdict } from '../../guard/tool-call.ts'
import { refusalFrom } from '../../guard/verdict.ts'
import type { Call } from '../tree/events.ts'

export type Permission = { behavior: 'allow'; updatedInput: unknown } | { behavior: 'deny'; message: string }
export type ToolGuard = Pick<Guard, 'checkToolCall'>

const subjectKeys = ['command', 'file_path', 'filePath', 'pattern', 'query', 'url', 'description']
const subjectCharacters = 500

/** The guard's verdict as the host wants it, and as the user will see it. */
export function decide(guard: ToolGuard, tool: string, input: unknown): { permission: Permission; call: Call } {
  let verdict: ToolVerdict
  try {
    verdict = guard.checkToolCall({ tool, input })
  } catch (error) {
    verdict = { allowed: false, ...refusalFrom(error) }
  }
  const fields: Record<string, unknown> = Object(input)
  const subject = subjectKeys.map(key => fields[key]).find(value => typeof value === 'string') ?? ''
  const call = { tool, subject: subject.slice(0, subjectCharacters) }
  if (verdict.allowed) return { permission: { behavior: 'allow', updatedInput: verdict.input }, call }
  const message = `Refused by the read-only guard: ${verdict.reason}.${verdict.hint ? ` Instead: ${verdict.hint}.` : ''}`
  return { permission: { behavior: 'deny', message }, call: { ...call, refusal: verdict.reason } }
}
