import { readdirSync, readFileSync } from 'node:fs'
import type { PackName } from '../rules/names.ts'
import type { Layer } from './layer.ts'
import { parsePolicy } from './parse.ts'

// The build replaces this module with its exports as JSON. It is apart from builtin.ts as a plain check does not need it.

const folder = new URL('../../policies/', import.meta.url)

function layerIn(name: string): Layer {
  const source = `policies/${name}`
  return { source, file: parsePolicy(readFileSync(new URL(name, folder)), source), trusted: true, builtin: true }
}

export const builtinLayers: Layer[] = readdirSync(folder)
  .filter(name => name.endsWith('.toml'))
  .sort()
  .map(layerIn)

/** Off unless a file turns them on with `use`. The guard itself adds `containers` to any denial, and `reach` in a fork. */
export const packs: Record<PackName | 'containers' | 'reach', Layer> = {
  secrets: layerIn('packs/secrets.toml'),
  containers: layerIn('packs/containers.toml'),
  reach: layerIn('packs/reach.toml'),
}
