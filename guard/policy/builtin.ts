import { readdirSync, readFileSync } from 'node:fs'
import { mergeDeniedCommands } from './denials.ts'
import { entriesOf } from './entries.ts'
import type { Layer } from './layer.ts'
import { mergeTables } from './merge.ts'
import { parsePolicy } from './parse.ts'

// The build replaces this module with its exports as JSON, so a plain check loads neither zod nor a TOML parser.

const folder = new URL('../../policies/', import.meta.url)

export const builtinLayers: Layer[] = readdirSync(folder)
  .filter(name => name.endsWith('.toml'))
  .sort()
  .map(name => ({
    source: `policies/${name}`,
    file: parsePolicy(readFileSync(new URL(name, folder)), `policies/${name}`),
    trusted: true,
    builtin: true,
  }))

export const builtinTables = [...mergeTables(builtinLayers.flatMap(layer => entriesOf(layer, builtinLayers)))]
export const builtinDenials = [...mergeDeniedCommands(builtinLayers)]
