import { posix } from 'node:path'
import type { Context } from '../context.ts'
import { judge } from '../judge.ts'
import { withoutAliases } from '../policy/merge.ts'
import type { Policy } from '../rules/policy.ts'
import { quote } from '../shell/quote.ts'
import { judgeSpelledOut } from '../spell/judge.ts'
import { judgeToolCall, type ToolCall } from '../tool-call.ts'
import { type Refusal, show } from '../verdict.ts'
import { type LooseCommand, partsOf } from './loose-parse.ts'

/**
 * The denial in one of the policy `files` that a call meets, if any. The built-in tables refuse much that an agent may
 * do once its user agrees, such as `sudo` or `sort -o`. Those are no denials here, and neither are Claude Code's rules.
 */
export async function findDenial(
  call: ToolCall,
  loaded: Policy,
  files: string[],
  context: Context,
): Promise<Refusal | undefined> {
  const isOwn = (source = ''): boolean => files.includes(source)
  const deniedPaths = loaded.deniedPaths.filter(
    ({ source, isContainer }) => !isContainer && (isOwn(source) || source.startsWith('policies/')),
  )
  const policy = { ...loaded, deniedPaths }
  const isDenial = ({ code, rule }: Refusal): boolean =>
    code === 'path-denied' || code === 'content' || (['denied', 'tool', 'flag-refused'].includes(code) && isOwn(rule))

  const whole = judgeToolCall(call, policy, context, () => '', judgeSpelledOut)
  if (whole.allowed) return undefined
  const { command } = Object(call.input)
  if (call.tool !== 'Bash' || whole.code === 'tool' || typeof command !== 'string') {
    return isDenial(whole) ? whole : undefined
  }
  for (const part of await partsOf(command, context)) {
    const verdict = judgeSpelledOut(part.text, policy, { ...context, cwd: part.cwd }, () => '')
    if (verdict.allowed) continue
    // In a table that a team wrote, `refuse` marks the flags that do more than read.
    const marksAWrite = verdict.code === 'flag-refused' && isOwn(policy.tables.get(part.words[0] ?? '')?.sources[0])
    if (isDenial(verdict) && !marksAWrite) return verdict
    const denial = deniedByName(part, policy, isOwn) ?? deniedOperand(part, policy, context)
    if (denial) return denial
  }
  // `judge` follows a `cd` more closely than the parts do.
  return whole.code === 'path-denied' ? whole : undefined
}

/** `judge` stops before the file in `tail -f .env` and `/bin/cat .env`, so it is asked about `tail .env`. */
function deniedOperand(part: LooseCommand, policy: Policy, context: Context): Refusal | undefined {
  const text = withoutFlags(part).map(quote).join(' ')
  const verdict = judge(text, policy, { ...context, cwd: part.cwd }, () => '')
  return !verdict.allowed && verdict.code === 'path-denied' ? verdict : undefined
}

/** `judge` never gets as far as `terraform destroy` where it has no table for terraform. */
function deniedByName(part: LooseCommand, policy: Policy, isOwn: (source: string) => boolean): Refusal | undefined {
  const words = withoutFlags(part).flatMap(word => word.split(' '))
  for (const [name, { reason, source }] of policy.deniedCommands) {
    const typed = words.slice(0, name.split(' ').length).join(' ')
    if (isOwn(source) && withoutAliases(typed, policy.tables) === name) {
      return { code: 'denied', reason: `${show(name)} is denied: ${reason}`, rule: source }
    }
  }
  return undefined
}

function withoutFlags({ words: [program = '', ...rest] }: LooseCommand): string[] {
  return [posix.basename(program), ...rest.filter(word => !word.startsWith('-'))]
}
