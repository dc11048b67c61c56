import type { Table } from '../rules/policy.ts'
import type { SimpleCommand } from './read.ts'

/** One simple command that the guard allows, as it was typed and as it has to be run. */
export type Approved = {
  command: SimpleCommand
  table: Table
  /** The program and its arguments, with the table's inserted flags and what keeps denied files out. */
  words: string[]
  /** Environment variables to remove. */
  unset: string[]
}
