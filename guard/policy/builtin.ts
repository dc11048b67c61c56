import type { Table } from '../rules/policy.ts'
import { builtinLayers, toolchainLayers } from './builtin-layers.ts'
import { mergeDeniedCommands } from './denials.ts'
import { entriesOf } from './entries.ts'
import { mergeTables } from './merge.ts'

// The build replaces this module with its exports as JSON, so a plain check loads neither zod nor a TOML parser.

export const builtinTables = [...mergeTables(builtinLayers.flatMap(layer => entriesOf(layer, builtinLayers)))]
export const builtinDenials = [...mergeDeniedCommands(builtinLayers)]

/** A function, so that only the refusal of one of `packPrograms` pays for parsing them. */
export function packTables(): [string, Table][] {
  return [...mergeTables(toolchainLayers().flatMap(layer => entriesOf(layer, builtinLayers)))]
}

export const packPrograms = packTables().flatMap(([name, { aliases = [] }]) =>
  name.includes(' ') ? [] : [name, ...aliases],
)
