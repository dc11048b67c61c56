import { checkPath } from '../paths/check.ts'
import type { Place } from '../paths/place.ts'
import type { Policy, Table } from '../policy/policy.ts'
import type { SimpleCommand } from '../shell/read.ts'
import type { Word } from '../shell/word.ts'
import { Refused, refuse, show } from '../verdict.ts'
import { matchArguments, readLeadingFlags } from './arguments.ts'
import { matchCd } from './cd.ts'
import { matchFind } from './find.ts'
import type { Reading } from './flags.ts'
import { matchTest } from './test.ts'
import { checkValue } from './values.ts'

export type Matched = {
  command: SimpleCommand
  table: Table
  /** The index of the first word after the program and its subcommands. */
  argumentsFrom: number
  /** Where the shell is once this command has succeeded, if it is a `cd`. */
  movesTo?: string[]
}

export const describeInstead = 'only reading is allowed here; describe any change in your report instead of making it'

/** Judges one simple command against its program's closed table. */
export function matchCommand(command: SimpleCommand, place: Place): Matched {
  const [program] = command.words
  const table = findTable(program.text, program, place.policy) ?? refuseProgram(program, place.policy)
  // Many programs read their directory without being told to.
  checkPath('.', place)
  const reading: Reading = { table, place: { ...place }, words: command.words, next: 1, given: new Set(), values: [] }
  const matched = matchTable(command, reading)
  // A program may move to the directory that a flag names before it opens the files that earlier flags name.
  if (reading.place.directories !== place.directories) {
    for (const { type, word } of reading.values) if (type !== 'directory') checkValue(type, word, reading.place)
  }
  return matched
}

function matchTable(command: SimpleCommand, reading: Reading): Matched {
  const { table, next: argumentsFrom } = reading
  try {
    if (table.grammar === 'cd') return { command, table, argumentsFrom, movesTo: matchCd(reading) }
    if (table.grammar === 'find') matchFind(reading)
    else if (table.grammar === 'test') matchTest(reading)
    else {
      const subcommand = findSubcommand(reading)
      if (subcommand) {
        return matchTable(command, { ...reading, table: subcommand, next: reading.next + 1, given: new Set() })
      }
      matchArguments(reading)
    }
    return { command, table, argumentsFrom }
  } catch (error) {
    if (error instanceof Refused) {
      if (error.refusal.code !== 'path') error.refusal.rule ??= table.sources.at(-1)
      error.refusal.hint ??= table.hint ?? describeInstead
    }
    throw error
  }
}

function findSubcommand(reading: Reading): Table | undefined {
  const { table, place } = reading
  if (!table.hasSubcommands) return undefined
  const word = readLeadingFlags(reading)
  const subcommand = word && findTable(`${table.name} ${word.text}`, word, place.policy, table.name)
  if (subcommand || (table.alone && (!word || table.operands || table.forms?.length))) return subcommand
  const allowed = [...place.policy.tables.keys()]
    .filter(name => name.startsWith(`${table.name} `) && !place.policy.deniedCommands.has(name))
    .map(name => name.slice(table.name.length + 1))
  return refuse({
    code: 'subcommand',
    reason: word ? `${show(`${table.name} ${word.text}`)} is not allowed` : `${table.name} needs a subcommand`,
    hint: `${describeInstead}. Allowed after ${table.name}: ${allowed.join(', ')}`,
    span: (word ?? reading.words[0])?.span,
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
