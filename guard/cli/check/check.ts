import { isUtf8 } from 'node:buffer'
import { resolve } from 'node:path'
import { guardCache } from '../../guard-cache.ts'
import { limits } from '../../limits.ts'
import { readLines } from '../../lines.ts'
import { type Guard, type GuardOptions, openGuard } from '../../open.ts'
import type { Verdict } from '../../verdict.ts'
import { hasReaderGone } from '../../write.ts'
import { usageError } from '../arguments.ts'
import type { Request } from '../commands.ts'
import { parseObject, readAll } from '../input.ts'
import { skipWasmOptimiser } from '../one-shot.ts'
import { print, printError, printJson, printNotices, terminalWidth } from '../output.ts'
import { showVerdict } from './show-verdict.ts'

type Answer = Verdict & { id?: unknown }

type Guards = { in: (directory: string) => Promise<Guard>; policyErrors: Set<string> }

export async function check({ operands, json, jsonl, fork, cwd = '.', policy, ...more }: Request): Promise<number> {
  if (jsonl && operands.length > 0) usageError('check', '--jsonl reads its commands from stdin')
  if (!jsonl && operands.length !== 1) usageError('check', 'give one command, in quotes: dtree-guard check "ls -l"')
  const guards = guardsFrom(cwd, { policy, fork, spellOut: more['spell-out'] })
  const guard = await guards.in('.')
  if (jsonl) {
    await checkLines(guards)
    return guards.policyErrors.size > 0 ? 2 : 0
  }
  const verdict = await checkOne(guard, operands[0] as string)
  if (json) printJson([verdict])
  else if (!guard.policyError) print(await showVerdict(verdict, terminalWidth()))
  if (guard.policyError) return 2
  return verdict.allowed ? 0 : 1
}

/** The guard of each directory, under the policy files that apply there. What it has to say is printed once. */
function guardsFrom(start: string, options: GuardOptions): Guards {
  const notices = new Set<string>()
  const policyErrors = new Set<string>()
  const guardIn = guardCache(async (cwd: string) => {
    const guard = await openGuard({ ...options, cwd })
    printNotices(guard.notices.filter(notice => !notices.has(notice)))
    for (const notice of guard.notices) notices.add(notice)
    if (guard.policyError && !policyErrors.has(guard.policyError)) {
      printError(guard.policyError)
      policyErrors.add(guard.policyError)
    }
    return guard
  })
  return { in: directory => guardIn(resolve(start, directory)), policyErrors }
}

async function checkOne(guard: Guard, operand: string): Promise<Verdict> {
  // A UTF-16 code unit is at most three bytes of UTF-8.
  const bytes = operand === '-' ? await readAll(process.stdin, limits.commandLength * 3) : Buffer.from(operand)
  if (!bytes) {
    return { allowed: false, command: '', code: 'too-long', reason: `the limit is ${limits.commandLength} characters` }
  }
  if (!isUtf8(bytes)) return { allowed: false, command: bytes.toString(), code: 'input', reason: 'it is not UTF-8' }
  skipWasmOptimiser()
  return guard.check(bytes.toString())
}

async function checkLines(guards: Guards): Promise<void> {
  let number = 0
  try {
    for await (const lines of readLines(process.stdin, limits.jsonLineBytes)) {
      const verdicts: Verdict[] = []
      for (const line of lines) verdicts.push(await checkLine(guards, line, ++number))
      printJson(verdicts)
    }
  } catch (error) {
    // A program that has had all the verdicts it wants ends the exchange by leaving.
    if (!hasReaderGone((error as Error).cause)) throw error
  }
}

async function checkLine(guards: Guards, line: Buffer | undefined, number: number): Promise<Answer> {
  let id: unknown
  try {
    const { command, cwd, id: given } = parseObject(line)
    // Printing it has to succeed, and JSON.stringify gives up on less nesting than JSON.parse does.
    id = JSON.stringify(given) && given
    if (typeof command !== 'string') throw new Error('"command" is not a string')
    const directory = cwd ?? '.'
    if (typeof directory !== 'string' || directory.includes('\0')) throw new Error('"cwd" is not a path')
    return { id, ...(await guards.in(directory)).check(command) }
  } catch (error) {
    const reason = `line ${number}: ${(error as Error).message}`
    return { id, allowed: false, command: '', code: 'input', reason, hint: 'send one {"command": "..."} a line' }
  }
}
