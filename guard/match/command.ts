import { keepDeniedOut } from '../content/keep-out.ts'
import { checkPath } from '../paths/check.ts'
import type { Scope } from '../paths/scope.ts'
import type { Policy, Table } from '../rules/policy.ts'
import { type Approved, type Changes, withChanges } from '../shell/approved.ts'
import type { SimpleCommand } from '../shell/read.ts'
import type { Word } from '../shell/word.ts'
import { Refused, refuse, show } from '../verdict.ts'
import { matchArguments, readLeadingFlags } from './arguments.ts'
import { matchCd } from './cd.ts'
import { matchFind } from './find.ts'
import type { Cursor } from './flags.ts'
import { matchTest } from './test.ts'
import { checkValue } from './values.ts'

export type Matched = Approved & {
  /** Where the shell is once this command has succeeded, if it is a `cd`. */
  movesTo?: string[]
}

export const describeInstead = 'only reading is allowed here; describe any change in your report instead of making it'

/** Judges one simple command against its program's closed table. */
export function matchCommand(command: SimpleCommand, scope: Scope): Matched {
  const [program] = command.words
  const table = findTable(program.text, program, scope.policy) ?? refuseProgram(program, scope.policy)
  // Many programs read their directory without being told to.
  checkPath('.', { ...scope, shows: 'summary' })
  const cursor: Cursor = {
    table,
    scope: { ...scope },
    words: command.words,
    next: 1,
    given: new Set(),
    flags: [],
    values: [],
  }
  const matched = matchTable(command, cursor)
  // A program may move to the directory that a flag names before it opens the files that earlier flags name.
  if (cursor.scope.directories !== scope.directories) {
    for (const { type, word, shows } of cursor.values) {
      if (type !== 'directory') checkValue(type, word, { ...cursor.scope, shows })
    }
  }
  return matched
}

function matchTable(command: SimpleCommand, cursor: Cursor): Matched {
  const { table, next: argumentsFrom } = cursor
  const approved = (changes: Changes = {}): Approved => withChanges(command, table, argumentsFrom, changes)
  try {
    if (table.grammar === 'cd') return { ...approved(), movesTo: matchCd(cursor) }
    if (table.grammar === 'find') matchFind(cursor)
    else if (table.grammar === 'test') matchTest(cursor)
    else {
      const subcommand = findSubcommand(cursor)
      if (subcommand) {
        return matchTable(command, { ...cursor, table: subcommand, next: cursor.next + 1, given: new Set() })
      }
      return approved(keepDeniedOut({ ...matchArguments(cursor), ...cursor }))
    }
    return approved()
  } catch (error) {
    if (error instanceof Refused) {
      if (error.refusal.code !== 'path') error.refusal.rule ??= table.sources.at(-1)
      error.refusal.hint ??= table.hint ?? describeInstead
    }
    throw error
  }
}

function findSubcommand(cursor: Cursor): Table | undefined {
  const { table, scope } = cursor
  if (!table.hasSubcommands) return undefined
  const word = readLeadingFlags(cursor)
  const subcommand = word && findTable(`${table.name} ${word.text}`, word, scope.policy, table.name)
  if (subcommand || (table.alone && (!word || table.operands || table.forms?.length))) return subcommand
  const allowed = [...scope.policy.tables.keys()]
    .filter(name => name.startsWith(`${table.name} `) && !scope.policy.deniedCommands.has(name))
    .map(name => name.slice(table.name.length + 1))
  return refuse({
    code: 'subcommand',
    reason: word ? `${show(`${table.name} ${word.text}`)} is not allowed` : `${table.name} needs a subcommand`,
    hint: `${describeInstead}. Allowed after ${table.name}: ${allowed.join(', ')}`,
    span: (word ?? cursor.words[0])?.span,
  })
}

function findTable(name: string, word: Word, policy: Policy, parent = ''): Table | undefined {
  // The one word 'git log' is not the two words git and log.
  if (name.includes(' ', parent.length + 1)) return undefined
  const denial = policy.deniedCommands.get(name)
  if (!denial) return policy.tables.get(name)
  const reason = `${show(name)} is denied: ${denial.reason}`
  return refuse({ code: 'denied', reason, hint: describeInstead, span: word.span, rule: denial.source })
}

function refuseProgram({ text, span }: Word, policy: Policy): never {
  const name = text.slice(text.lastIndexOf('/') + 1)
  const hint = name !== text && policy.tables.has(name) ? `call it by its name alone: ${name}` : describeInstead
  return refuse({ code: 'program', reason: `${show(text)} is not an allowed program`, hint, span })
}
