import { readdirSync, readFileSync } from 'node:fs'
import type { Layer } from './layer.ts'
import { parsePolicy } from './parse.ts'

// The build replaces this module with its exports as JSON. It is apart from builtin.ts as a plain check does not need it.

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
