import { posix } from 'node:path'
import type { Context } from '../context.ts'
import { didYouMean } from '../did-you-mean.ts'
import { kindOf } from '../paths/check.ts'
import type { Policy, Table } from '../rules/policy.ts'
import { show, unlessRefused } from '../verdict.ts'
import { listedFlags } from './bundles.ts'
import { listDenials } from './denials.ts'
import { entriesOf } from './entries.ts'
import { type Layer, lineIn } from './layer.ts'
import { withoutAliases } from './merge.ts'
import { oddSpaceIn } from './toml/common-mistakes.ts'
import type { KeyPath } from './toml/key-path.ts'

type Warning = { path: KeyPath; why: string | undefined }

/** Denials that protect nothing as written. They only earn a warning, since another machine may differ. */
export function uselessDenials(layers: Layer[], policy: Policy, context: Context): string[] {
  return layers.flatMap(layer => {
    const commands = layer.trusted ? unknownCommands(layer, policy) : []
    const paths = listDenials(layer, 'paths').map(({ subject, path }) => ({
      path,
      why: whyPathIsUseless(subject, layer, context),
    }))
    const warnings = [...commands, ...uselessRefusals(layer, policy), ...paths]
    return warnings.flatMap(({ path, why }) => (why ? `${lineIn(layer, path)}: ${why}` : []))
  })
}

function unknownCommands(layer: Layer, { tables }: Policy): Warning[] {
  const refusing = Object.entries(layer.file.commands ?? {})
    .filter(([, rules]) => rules.refuse)
    .map(([subject]) => ({ subject, path: ['commands', subject] }))
  // Among short names everything is near something: rm is not a misspelt rg.
  const denied = listDenials(layer, 'commands').filter(
    ({ subject }) =>
      subject.length > 4 && !tables.has(withoutAliases(subject, tables)) && didYouMean(subject, tables.keys()),
  )
  return [...refusing, ...denied]
    .filter(({ subject }) => !tables.has(subject))
    .map(({ subject, path }) => ({
      path,
      why: `no layer allows ${show(subject)}${didYouMean(subject, tables.keys())}`,
    }))
}

function uselessRefusals(layer: Layer, { tables }: Policy): Warning[] {
  return entriesOf(layer).flatMap(({ name, parts }) => {
    const table = tables.get(name)
    const below = [...tables.values()].filter(each => each.name.startsWith(`${name} `))
    const own = parts.filter(({ path }) => !path.includes('include'))
    return own.flatMap(({ rules, path }) =>
      Object.keys(rules.refuse ?? {}).map(flag => ({
        path: [...path, 'refuse', flag],
        why: table && whyFlagIsUseless(flag, table, below),
      })),
    )
  })
}

function whyFlagIsUseless(flag: string, table: Table, below: Table[]): string | undefined {
  if (listedFlags(table).includes(flag)) return undefined
  const owners = below.filter(each => listedFlags(each).includes(flag) && !each.refuse[flag]).map(({ name }) => name)
  const useless = `refusing ${show(flag)} under ${show(table.name)} protects nothing`
  if (owners.length > 0) return `${useless}; put it under the subcommands that take it: ${owners.join(', ')}`
  const allowed = listedFlags(table).filter(each => !table.refuse[each])
  const near = flag.length > 5 && didYouMean(flag, allowed)
  return near ? useless + near : undefined
}

function whyPathIsUseless(pattern: string, { root, file }: Layer, context: Context): string | undefined {
  // Where nothing may be looked up, as under /net, the path gets the benefit of the doubt.
  const isThere = (path: string): boolean => unlessRefused(() => kindOf(path, context) !== undefined) ?? true
  const inProject = (path: string): string => posix.join(root ?? context.cwd, path)
  if (file.deny?.except?.includes(pattern))
    return `${show(pattern)} protects nothing, since it is under deny.except too`
  const space = oddSpaceIn(pattern)
  if (space && !isThere(inProject(pattern))) return `${show(pattern)} protects nothing: ${space}`
  if (/[,;|]|\s[.*~/]/.test(pattern) && !isThere(inProject(pattern))) {
    return `${show(pattern)} is read as one name, and protects nothing; write each path as a string of its own`
  }
  if (!pattern.startsWith('/') || pattern.startsWith('/**')) return undefined
  const fixed = pattern.replace(/\/[^/]*[*?].*/s, '')
  const top = fixed.split('/', 2).join('/')
  const isMeantFromRoot = fixed === '' || !isThere(top) || (!isThere(fixed) && isThere(inProject(fixed)))
  if (!isMeantFromRoot) return undefined
  return `${show(pattern)} starts at the root of the machine, and protects nothing there; for the project's own, write ${show(`.${pattern}`)}`
}
