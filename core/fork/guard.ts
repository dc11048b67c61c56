import { loadWalledGuard, refusalFrom, type ToolVerdict, type WalledGuard } from '../../guard/guard.ts'
import { Ended } from '../ending.ts'
import type { Call } from '../tree/events.ts'
import type { ForkPoint, SettingsInForce } from './command.ts'

export type ForkGuard = Pick<WalledGuard, 'checkToolCall'> & Partial<WalledGuard>
type Permission = { behavior: 'allow'; updatedInput: unknown } | { behavior: 'deny'; message: string }

const subjectKeys = ['command', 'file_path', 'filePath', 'pattern', 'query', 'url', 'description']
const subjectCharacters = 500

/**
 * The guard on the user's policies and Claude Code rules. Throws an Ended if one is broken, or requires a wall that is
 * not there. It loads while Claude Code starts.
 */
export async function openForkGuard(
  { cwd, parent }: ForkPoint,
  settings: Promise<SettingsInForce>,
): Promise<ForkGuard> {
  const { openWalledGuard, warmUp } = await loadWalledGuard()
  const [{ sources }] = await Promise.all([settings, warmUp(cwd)])
  const guard = await openWalledGuard(cwd, { sources, parent }).catch((error: Error) => {
    throw new Ended('policy', error.message)
  })
  if (guard.wall.unmet) throw new Ended('no-wall', guard.wall.unmet)
  return guard
}

/** For a fork that is to reply from what it has been told. */
export const noTools: ForkGuard = {
  checkToolCall: () => ({ allowed: false, code: 'tool', reason: 'no tool is used here', hint: 'reply now' }),
}

/** The guard's verdict as the host wants it, and as the user will see it. */
export function decide(guard: ForkGuard, tool: string, input: unknown): { permission: Permission; call: Call } {
  let verdict: ToolVerdict
  try {
    verdict = guard.checkToolCall({ tool, input })
  } catch (error) {
    verdict = { allowed: false, ...refusalFrom(error) }
  }
  const call = describeCall(tool, input)
  if (verdict.allowed) return { permission: { behavior: 'allow', updatedInput: verdict.input }, call }
  const message = `Refused by the read-only guard: ${verdict.reason}.${verdict.hint ? ` Instead: ${verdict.hint}.` : ''}`
  return { permission: { behavior: 'deny', message }, call: { ...call, refusal: verdict.reason } }
}

/** A call that Claude Code turned down by itself, as for a deny rule. The guard never saw it. */
export function deniedByHost(tool: string, input: unknown, message: string): Call {
  const reason = message.replace(/<\/?tool_use_error>/g, '').slice(0, subjectCharacters)
  return { ...describeCall(tool, input), refusal: `Claude Code: ${reason.replace(/\.$/, '')}` }
}

function describeCall(tool: string, input: unknown): Call {
  const fields: Record<string, unknown> = Object(input)
  const subject = subjectKeys.map(key => fields[key]).find(value => typeof value === 'string') ?? ''
  return { tool, subject: subject.slice(0, subjectCharacters) }
}
