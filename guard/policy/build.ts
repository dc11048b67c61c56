import type { Context } from '../context.ts'
import { show } from '../verdict.ts'
import { builtinLayers } from './builtin.ts'
import { listDenials, mergeDeniedCommands, mergeDeniedTools } from './denials.ts'
import { compileDeniedPaths } from './denied-paths.ts'
import { type Entry, entriesOf } from './entries.ts'
import { fail, type Layer } from './layer.ts'
import { mergeTables, parentOf } from './merge.ts'
import type { Policy, Table } from './policy.ts'

/** The built-in tables with these layers on top, or a located PolicyError. Its only I/O is `context.readLink`. */
export function buildPolicy(added: Layer[], context: Context): Policy {
  const layers = [...builtinLayers, ...added]
  const entries = layers.flatMap(layer => entriesOf(layer, builtinLayers))
  const tables = mergeTables(entries)
  for (const entry of entries) if (!entry.layer.builtin) checkEntry(entry, tables)
  for (const layer of added) {
    for (const { subject, path } of listDenials(layer, 'commands')) {
      const above = takesAsOperand(subject, tables)
      if (above) fail(layer, path, `${show(above)} has no subcommands to tell apart; deny all of it, or refuse a flag`)
    }
  }
  return {
    tables,
    deniedCommands: mergeDeniedCommands(layers),
    deniedPaths: layers.flatMap(layer => compileDeniedPaths(layer, context)),
    deniedTools: mergeDeniedTools(layers),
  }
}

/** A rule that looks like a denial and could never apply is an error. */
function checkEntry({ name, layer, parts }: Entry, tables: Map<string, Table>): void {
  for (const { rules, path } of parts) {
    const word = Object.keys(rules.refuse ?? {}).find(flag => !/^-[^\s=]+$/.test(flag))
    if (word !== undefined) fail(layer, [...path, 'refuse', word], 'a flag starts with "-" and holds no space or "="')
  }
  const parent = tables.get(parentOf(name))
  const unreachable = parent && tables.has(name) && (parent.grammar ?? (parent.operands && !parent.alone))
  const above = unreachable ? parent.name : takesAsOperand(name, tables)
  if (above) fail(layer, ['commands', name], `${show(above)} takes operands, not subcommands`)
}

/** The allowed command, if any, to which the rest of this name is only an operand. */
function takesAsOperand(name: string, tables: Map<string, Table>): string | undefined {
  for (let above = parentOf(name); above; above = parentOf(above)) {
    const table = tables.get(above)
    if (table) return !table.hasSubcommands && (table.operands ?? table.grammar ?? table.forms?.[0]) ? above : undefined
  }
  return undefined
}
