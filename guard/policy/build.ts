import { posix } from 'node:path'
import type { Context } from '../context.ts'
import type { Policy, Table } from '../rules/policy.ts'
import { show } from '../verdict.ts'
import { builtinTables } from './builtin.ts'
import { builtinLayers } from './builtin-layers.ts'
import { refuseBundles } from './bundles.ts'
import { listDenials, mergeDeniedCommands, mergeDeniedTools } from './denials.ts'
import { compileDeniedPaths } from './denied-paths.ts'
import { type Entry, entriesOf, opens } from './entries.ts'
import { giveWay } from './give-way.ts'
import { fail, type Layer } from './layer.ts'
import { mergeTables, parentOf, takesAsOperand, withoutAliases } from './merge.ts'
import { packTablesFor } from './pack-tables.ts'
import { checkPatterns, compilePatterns } from './patterns.ts'
import { compileReach } from './reach.ts'
import { secretsInUse, toolchainsInUse } from './use.ts'

/** Given where the policy is a fork's. `project` is the real path of the folder that it works in. */
export type ForkScope = { project: string }

/** The built-in tables with these layers on top, or a located PolicyError. All its I/O goes through `context`. */
export function buildPolicy(added: Layer[], context: Context, fork?: ForkScope): Policy {
  const layers = [...builtinLayers, ...toolchainsInUse(added), ...added, ...secretsInUse(added, fork !== undefined)]
  for (const layer of added) checkPatterns(layer)
  const { entries, setAside } = giveWay(
    layers.flatMap(layer => entriesOf(layer, builtinLayers)),
    added,
  )
  const tables = mergeTables(entries)
  const builtins = new Map(builtinTables)
  for (const table of tables.values()) refuseBundles(table, builtins.get(table.name))
  for (const entry of entries) if (!entry.layer.builtin) checkEntry(entry, tables)
  // An agent that moves into a worktree or another repository meets the same file again, with another root.
  const lastCopies = new Set(new Map(added.flatMap(each => (each.trusted ? [[each.text ?? each, each]] : []))).values())
  for (const entry of entries) if (lastCopies.has(entry.layer) && opens(entry)) locateProgram(entry, tables, context)
  for (const layer of added) {
    for (const { subject, path } of listDenials(layer, 'commands')) {
      const above = takesAsOperand(withoutAliases(subject, tables), tables)
      if (above) fail(layer, path, `${show(above)} has no subcommands to tell apart; deny all of it, or refuse a flag`)
    }
  }
  return {
    tables,
    patterns: compilePatterns(tables.values()),
    packTablesFor,
    deniedCommands: new Map([...mergeDeniedCommands(layers)].map(([name, why]) => [withoutAliases(name, tables), why])),
    deniedPaths: compileDeniedPaths(layers, context),
    deniedTools: mergeDeniedTools(layers),
    reach: fork && compileReach(added, fork.project, context),
    ...(setAside.length > 0 && { setAside }),
    wallRequiredBy: added.find(({ file }) => file.fork?.wall)?.source,
  }
}

/** A name such as ./bin/tool starts from the root of the file that has it. */
function locateProgram({ name, layer }: Entry, tables: Map<string, Table>, context: Context): void {
  const table = tables.get(name.split(' ')[0] as string)
  if (!table?.name.startsWith('./')) return
  const file = posix.join(layer.root ?? context.cwd, table.name)
  if (file.includes('='))
    fail(layer, ['commands', name], `env would take ${show(file)} for an assignment; rename the folder`)
  if (table.file && table.file !== file) {
    fail(layer, ['commands', name], `another file gives this name to ${show(table.file)}; name both in the upper file`)
  }
  table.file = file
}

/** A denial that could never apply is an error. */
function checkEntry({ name, layer, parts }: Entry, tables: Map<string, Table>): void {
  const table = tables.get(name)
  for (const { rules, path } of parts) {
    const word = Object.keys(rules.refuse ?? {}).find(flag => !/^-[^\s=]+$/.test(flag))
    if (word !== undefined) fail(layer, [...path, 'refuse', word], 'a flag starts with "-" and holds no space or "="')
  }
  if (!layer.trusted && !parts.some(({ rules }) => rules.refuse)) return
  const parent = tables.get(parentOf(name))
  const unreachable = parent && table && (parent.grammar ?? (parent.operands && !parent.alone))
  const above = unreachable ? parent.name : takesAsOperand(name, tables)
  if (above) fail(layer, ['commands', name], `${show(above)} takes operands, not subcommands`)
}
