import { builtinLayers } from './builtin-layers.ts'
import { mergeDeniedCommands } from './denials.ts'
import { entriesOf } from './entries.ts'
import { mergeTables } from './merge.ts'

// The build replaces this module with its exports as JSON, so a plain check loads neither zod nor a TOML parser.

export const builtinTables = [...mergeTables(builtinLayers.flatMap(layer => entriesOf(layer, builtinLayers)))]
export const builtinDenials = [...mergeDeniedCommands(builtinLayers)]
