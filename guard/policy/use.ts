import type { ToolchainName } from '../rules/names.ts'
import type { Policy, Table } from '../rules/policy.ts'
import { packs, toolchainLayers } from './builtin-layers.ts'
import type { Layer } from './layer.ts'

/** It only denies, so any file can turn it on. */
export function secretsInUse(layers: Layer[], isFork = false): Layer[] {
  return isFork || layers.some(({ file }) => file.use?.includes('secrets')) ? [packs.secrets] : []
}

export function toolchainsInUse(layers: Layer[]): Layer[] {
  const names = layers.flatMap(layer => (layer.trusted ? toolchainsNamedIn(layer) : []))
  return names.length > 0 ? toolchainLayers().filter(({ pack }) => names.includes(pack)) : []
}

/** The packs that trust in `layer` would add to a policy built without it. */
export function addedToolchains(layer: Layer, without: Policy): ToolchainName[] {
  return toolchainsNamedIn(layer).filter(name => ![...without.tables.values()].some(({ pack }) => pack === name))
}

function toolchainsNamedIn({ file }: Layer): ToolchainName[] {
  return [...new Set(file.use)].filter(name => name !== 'secrets')
}

/** A pack in one line, such as "docker; reaches a daemon". `tables` are those of all packs. */
export function describePack(name: ToolchainName, tables: [string, Table][]): string {
  const own = tables.flatMap(([, table]) => (table.pack === name ? [table] : []))
  const programs = own.flatMap(table => (table.name.includes(' ') ? [] : [table.name]))
  const what = own.find(({ reaches }) => reaches)?.reaches?.what
  return `${programs.join(', ')}; ${what ? `reaches ${reached[what]}` : 'offline'}`
}

export const reached = { network: 'the network', daemon: 'a daemon' }
