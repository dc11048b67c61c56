import { join, resolve } from 'node:path'
import type { Context } from '../context.ts'
import { limits } from '../limits.ts'
import { expandHome } from '../paths/resolve.ts'
import { exists, readSmallFile, realPath } from '../policy/read-file.ts'
import { searchUpward } from '../policy/repository.ts'
import { toolNames } from '../rules/names.ts'
import { show } from '../verdict.ts'
import { hostConfigFolder, managedSettingsFiles } from './folders.ts'
import { type HostRule, type HostRules, parseRule } from './rules.ts'

/** The content of one settings file, or of what stands in for one. */
export type Settings = Pick<HostRule, 'source' | 'root'> & { settings: unknown }

/** The settings files that Claude Code reads when it starts in `context.cwd`. Throws where one is broken. */
export function readSettings(context: Context): Settings[] {
  const { cwd, home } = context
  const configFolder = hostConfigFolder(process.env, home)
  const local = [cwd, ...checkouts(context)].map(folder => join(folder, '.claude/settings.local.json'))
  const namesIn = (folder: string): string[] => context.list(realPath(folder, context)).map(({ name }) => name)
  const managed = managedSettingsFiles(namesIn, context.platform)
  const others = new Set([join(cwd, '.claude/settings.json'), ...local, ...managed])
  return [
    { source: join(configFolder, 'settings.json'), root: configFolder },
    ...[...others].map(source => ({ source, root: cwd })),
  ]
    .filter(({ source }) => exists(source, context))
    .map(file => ({ ...file, settings: readJson(file.source, context) }))
}

/** Throws where a deny or ask rule cannot be understood. A faulty entry that could only allow is passed over. */
export function rulesIn(all: Settings[], { cwd, home }: Pick<Context, 'cwd' | 'home'>): HostRules {
  const found: HostRules = { cwd, rules: [], directories: [] }
  for (const { settings, ...origin } of all) {
    const { permissions = {} } = asObject(settings, origin.source, 'it')
    const lists = asObject(permissions, origin.source, '"permissions"')
    for (const behavior of ['deny', 'ask', 'allow'] as const) {
      if (behavior !== 'allow') checkRules(lists[behavior] ?? [], `${origin.source}: permissions.${behavior}`)
      found.rules.push(...textsIn(lists[behavior]).map(rule => ({ behavior, rule, ...origin })))
    }
    found.readsOnlyInside ||= lists.blockReadsOutsideWorkingDirectories === true
    found.directories.push(...textsIn(lists.additionalDirectories).map(path => resolve(cwd, expandHome(path, home))))
  }
  return found
}

/** The repository's root and, for a linked work tree, its main checkout: Claude Code saves local rules there. */
function checkouts(context: Context): string[] {
  const { repository } = searchUpward(context)
  if (!repository) return []
  const link = join(repository, '.git')
  if (context.kindOf(link) !== 'file') return [repository]
  const main = /^gitdir: (.*)\/\.git\/worktrees\/[^/]+$/m.exec(readSmallFile(link, context).toString())?.[1]
  return main ? [repository, resolve(repository, main)] : [repository]
}

function readJson(path: string, context: Context): unknown {
  const bytes = readSmallFile(path, context)
  if (bytes.length > limits.policyBytes) throw new Error(`${path} is over the limit of ${limits.policyBytes} bytes`)
  try {
    return JSON.parse(new TextDecoder().decode(bytes).trim() || '{}')
  } catch {
    // The parser's message quotes the file, which may hold keys, and this one reaches the model.
    throw new Error(`${path} is not valid JSON, so its rules are unknown`)
  }
}

function asObject(value: unknown, source: string, what: string): Record<string, unknown> {
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value as Record<string, unknown>
  throw new Error(`${source}: ${what} is not a JSON object`)
}

function checkRules(list: unknown, where: string): void {
  if (!Array.isArray(list) || list.some(rule => typeof rule !== 'string')) {
    throw new Error(`${where} is not a list of strings`)
  }
  // A mistake in a rule for any other tool loses nothing, since the guard refuses that tool anyway.
  const faulty = list.find(rule => !parseRule(rule) && toolNames.some(name => rule.trim().startsWith(name)))
  if (faulty) throw new Error(`${where}: ${show(faulty)} is not of the form Tool or Tool(specifier)`)
}

function textsIn(list: unknown): string[] {
  return Array.isArray(list) ? list.filter(item => typeof item === 'string' && item !== '') : []
}
