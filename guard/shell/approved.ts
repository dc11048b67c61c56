import type { Table } from '../rules/policy.ts'
import type { SimpleCommand } from './read.ts'
import type { Word } from './word.ts'

/** One simple command that the guard allows, as it was typed and as it has to be run. */
export type Approved = {
  command: SimpleCommand
  /** Its words before they were spelled out, where they were. */
  typed?: SimpleCommand
  table: Table
  /** The program and its arguments, with the table's inserted flags and what keeps denied files out. */
  words: string[]
  /** Environment variables to remove. */
  unset: string[]
  /** With these flags it talks to the network or a daemon, as its table's `reaches` says. */
  isOnline?: boolean
}

/** How the command that runs differs from the typed one, beyond its table's `insert` and `unset`. */
export type Changes = {
  /** Before the typed arguments, which can override them. */
  first?: string[]
  replaced?: Map<Word, string[]>
  /** After the typed arguments, which cannot. */
  last?: string[]
  unset?: string[]
}

/** `argumentsFrom` is the index of the first word after the program and its subcommands. */
export function withChanges(command: SimpleCommand, table: Table, argumentsFrom: number, changes: Changes): Approved {
  const { first = [], replaced, last = [], unset = [] } = changes
  const typed = command.words.map(word => replaced?.get(word) ?? [word.text])
  const words = [...typed.toSpliced(argumentsFrom, 0, table.insert ?? [], first), last].flat()
  return { command, table, words, unset: [...(table.unset ?? []), ...unset] }
}
