import type { Context } from '../context.ts'
import type { HostRule, HostRules } from './rules.ts'
import { hostConfigFolder, readSettings, rulesIn } from './settings.ts'

/** What a conversation has beyond the settings files: from flags, from `/add-dir`, and from answers to prompts. */
export type ParentRules = { rules: Omit<HostRule, 'root'>[]; directories: { path: string; source: string }[] }

export type Told = {
  /** The settings that the fork's own Claude Code has loaded, by its names for their sources. */
  sources?: { source: string; settings?: unknown }[]
  parent?: ParentRules
}

/**
 * The rules that hold in a fork. The files are read even where Claude Code has told us its settings, because it drops
 * a whole file for one invalid value, and the denials with it.
 */
export function forkRules(context: Context, { sources, parent }: Told): HostRules {
  const { cwd } = context
  const inFiles = rulesIn(readSettings(context), context)
  // The fork's flags are our own, with the ask rule for everything.
  const loaded = sources
    ?.filter(({ source }) => source !== 'flagSettings')
    .map(({ source, settings }) => ({
      source,
      settings,
      root: source === 'userSettings' ? hostConfigFolder(context) : cwd,
    }))
  const inForce = loaded ? rulesIn(loaded, context) : inFiles
  const limiting = inFiles.rules.filter(({ behavior }) => behavior !== 'allow')
  const keyOf = ({ behavior, rule, root }: HostRule): string => `${behavior} ${rule} ${root}`
  const known = new Set(limiting.map(keyOf))
  // In a file given to --settings, "/" is that file's folder, which Claude Code does not tell.
  const inherited = parent?.rules.map(rule => (rule.source === 'flag' ? rule : { ...rule, root: cwd })) ?? []
  return {
    cwd,
    rules: [...limiting, ...[...inForce.rules, ...inherited].filter(rule => !known.has(keyOf(rule)))],
    directories: [...inForce.directories, ...(parent?.directories.map(({ path }) => path) ?? [])],
    readsOnlyInside: inFiles.readsOnlyInside || inForce.readsOnlyInside,
  }
}
