import type { TableRules } from './schema.ts'

/** A rule that says no, and the policy file that it came from. */
export type Denial = { reason: string; source: string }

/** One program's or subcommand's closed table, with its includes and every layer merged in. */
export type Table = Omit<TableRules, 'include' | 'refuse' | 'examples'> & {
  /** The words that select it, such as `git stash list`. */
  name: string
  refuse: Record<string, Denial>
  /** The policy files that allow something in it, lowest layer first. */
  sources: string[]
  hasSubcommands: boolean
}

/** All that the deciding code reads of the policy layers. */
export type Policy = {
  tables: Map<string, Table>
  /** By the same names as `tables`. */
  deniedCommands: Map<string, Denial>
  /** Each pattern is the folded parts of an absolute path, ending in `**`. */
  deniedPaths: (Denial & { pattern: string[] })[]
  deniedTools: Map<string, Denial>
}
