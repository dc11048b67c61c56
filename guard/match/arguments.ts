import type { Table } from '../policy/policy.ts'
import type { Operands, ValueType } from '../policy/schema.ts'
import type { Word } from '../shell/word.ts'
import { refuse, show } from '../verdict.ts'
import { looksLikeFlag, type Reading, readFlagWord } from './flags.ts'
import { checkValue, type ValueTypeName } from './values.ts'

/** Reads flags up to the first operand or `--`, and returns that word without taking it. */
export function readLeadingFlags(reading: Reading): Word | undefined {
  for (;;) {
    const word = reading.words[reading.next]
    if (!word || word.text === '--' || !looksLikeFlag(word)) return word
    reading.next++
    readFlagWord(reading, word)
  }
}

/** Judges the rest of the words as flags and operands, in every way that the program may read them. */
export function matchArguments(reading: Reading): void {
  const { table, words } = reading
  const order = table.order ?? 'either'
  if (order !== 'none' && readLeadingFlags(reading)?.text === '--') {
    matchOperands(reading, plain(table, words.slice(reading.next + 1)))
    return
  }
  const rest = words.slice(reading.next)
  if (order === 'none' || order === 'first') {
    matchOperands(reading, plain(table, rest))
    return
  }
  const flagsFirst = { ...reading, given: new Set(reading.given) }
  const operands = readMixed(reading)
  matchOperands(reading, plain(table, operands))
  // To a BSD program, every word after the first operand is an operand: `uniq f -c` writes the file -c.
  if (order === 'either' && operands.length < rest.length) matchOperands(flagsFirst, rest)
}

function readMixed(reading: Reading): Word[] {
  const operands: Word[] = []
  for (let word = readLeadingFlags(reading); word; word = readLeadingFlags(reading)) {
    reading.next++
    if (word.text === '--') return [...operands, ...reading.words.slice(reading.next)]
    operands.push(word)
  }
  return operands
}

/** A program that hands its operands on to another may drop the `--` before them. */
function plain(table: Table, operands: Word[]): Word[] {
  const word = table.dashes ? undefined : operands.find(looksLikeFlag)
  if (!word) return operands
  return refuse({
    code: 'operand',
    reason: `${show(word.text)} could be read as a flag here`,
    hint: 'put flags before the operands, and write ./ before a file name that starts with a dash',
    span: word.span,
  })
}

function matchOperands({ table, place, given, words }: Reading, operands: Word[]): void {
  if (table.needs && !table.needs.some(flag => given.has(flag))) {
    refuse({
      code: 'flag-needed',
      reason: `${table.name} is only allowed with one of ${table.needs.join(', ')}, before any operand`,
      span: words[0]?.span,
    })
  }
  const forms = table.forms?.filter(form => form.with.some(flag => given.has(flag))) ?? []
  for (const form of forms.length > 0 ? forms : [table]) {
    for (const [index, word] of operands.entries()) {
      checkValue(typeAt(form.operands ?? [], index) ?? refuseSurplus(table, word, index), word, place)
    }
  }
}

function refuseSurplus(table: Table, { text, span }: Word, allowed: number): never {
  const most = allowed === 0 ? 'no operand' : `at most ${allowed}`
  const reason = `${show(text)} is an operand too many: in this form ${table.name} only reads with ${most}`
  return refuse({ code: 'operand', reason, span })
}

function typeAt(operands: Operands, index: number): ValueType | undefined {
  if (typeof operands === 'string') return operands
  const type = operands[Math.min(index, operands.length - 1)]
  if (typeof type === 'string' && type.endsWith('...')) return type.slice(0, -3) as ValueTypeName
  return operands[index] as ValueType | undefined
}
