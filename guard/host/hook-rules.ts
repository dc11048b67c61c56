import type { Context } from '../context.ts'
import type { HostRule, HostRules } from './rules.ts'
import { readSettings, rulesIn } from './settings.ts'

/**
 * Claude Code applies its rules to what the hook hands back. But it leaves `xxd` on a denied file, or `git -C . log`,
 * to a prompt that the hook's approval skips. So the hook applies the rules that it can see, too.
 */
export function hookRules(start: Context): { denials: HostRules; asks: HostRule[] } {
  const { rules } = rulesIn(readSettings(start), start)
  return {
    denials: { cwd: start.cwd, rules: rules.filter(({ behavior }) => behavior === 'deny'), directories: [] },
    asks: rules.filter(({ behavior }) => behavior === 'ask'),
  }
}
