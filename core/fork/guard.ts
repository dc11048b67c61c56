import { type Guard, openGuard, refusalFrom, type ToolVerdict } from '../../guard/guard.ts'
import { Ended } from '../ending.ts'
import type { Call } from '../tree/events.ts'

export type ForkGuard = Pick<Guard, 'checkToolCall'> & Partial<Pick<Guard, 'notices'>>
type Permission = { behavior: 'allow'; updatedInput: unknown } | { behavior: 'deny'; message: string }

const subjectKeys = ['command', 'file_path', 'filePath', 'pattern', 'query', 'url', 'description']
const subjectCharacters = 500

/** The guard on the user's policies, with its verdicts logged. Throws an Ended if a policy is broken. */
export async function openForkGuard(cwd: string, { expectsCommands = false } = {}): Promise<ForkGuard> {
  const guard = await openGuard({ cwd, log: true })
  if (guard.policyError) throw new Ended('policy', guard.policyError)
  // The first check compiles the shell parser. Done now, that overlaps Claude Code's start.
  if (expectsCommands) setImmediate(() => guard.check('git log -n 1 | grep "a" src'))
  return guard
}

/** The guard's verdict as the host wants it, and as the user will see it. */
export function decide(guard: ForkGuard, tool: string, input: unknown): { permission: Permission; call: Call } {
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
