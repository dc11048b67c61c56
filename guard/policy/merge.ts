import type { Denial, Table } from './policy.ts'
import type { PolicyFile, TableRules } from './schema.ts'

export type Layer = { source: string; file: PolicyFile }

export function emptyTable(name: string): Table {
  return { name, refuse: {}, sources: [], hasSubcommands: false }
}

export function mergeTables(layers: Layer[]): Map<string, Table> {
  const sets = new Map(layers.flatMap(({ file }) => Object.entries(file.sets ?? {})))
  const tables = new Map<string, Table>()
  const tableFor = (name: string): Table => {
    const table = tables.get(name) ?? emptyTable(name)
    tables.set(name, table)
    if (name.includes(' ')) tableFor(name.slice(0, name.lastIndexOf(' '))).hasSubcommands = true
    return table
  }
  const add = (table: Table, rules: TableRules, source: string): void => {
    const { include, examples: _, refuse, switches, values, attached, forms, ...settings } = rules
    for (const name of include ?? []) {
      const set = sets.get(name)
      if (!set) throw new Error(`${source}: there is no set "${name}"`)
      add(table, set, source)
    }
    for (const [flag, reason] of Object.entries(refuse ?? {})) table.refuse[flag] = { reason, source }
    Object.assign(table, settings, {
      switches: [...new Set([...(table.switches ?? []), ...(switches ?? [])])],
      values: { ...table.values, ...values },
      attached: { ...table.attached, ...attached },
      forms: [...(table.forms ?? []), ...(forms ?? [])],
      sources: [...new Set([...table.sources, source])],
    })
  }
  for (const { source, file } of layers) {
    for (const [name, rules] of Object.entries(file.commands ?? {})) add(tableFor(name), rules, source)
  }
  return tables
}

export function mergeDeniedCommands(layers: Layer[]): Map<string, Denial> {
  return new Map(
    layers.flatMap(({ source, file }) => {
      const denied = file.deny?.commands ?? []
      const entries = Array.isArray(denied)
        ? denied.map(name => [name, 'the policy denies it'])
        : Object.entries(denied)
      return entries.map(([name, reason]) => [name, { reason, source }] as [string, Denial])
    }),
  )
}
