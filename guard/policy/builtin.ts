import { readdirSync, readFileSync } from 'node:fs'
import { parse } from 'smol-toml'
import { type Layer, mergeDeniedCommands, mergeTables } from './merge.ts'
import { policySchema } from './schema.ts'

// The build replaces this module with its exports as JSON, so a plain check loads neither zod nor a TOML parser.

const folder = new URL('../../policies/', import.meta.url)
const layers: Layer[] = readdirSync(folder)
  .filter(name => name.endsWith('.toml'))
  .sort()
  .map(name => ({
    source: `policies/${name}`,
    file: policySchema.parse(parse(readFileSync(new URL(name, folder), 'utf8'))),
  }))

export const builtinTables = [...mergeTables(layers)]
export const builtinDenials = [...mergeDeniedCommands(layers)]
