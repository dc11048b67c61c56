import type { Table } from '../rules/policy.ts'
import { packPrograms, packTables } from './builtin.ts'

let tables: [string, Table][] | undefined

export function packTablesFor(program: string): [string, Table][] | undefined {
  if (!packPrograms.includes(program)) return undefined
  tables ??= packTables()
  return tables
}
