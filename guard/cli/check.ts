import { isUtf8 } from 'node:buffer'
import { limits } from '../limits.ts'
import { type Guard, openGuard } from '../open.ts'
import type { Verdict } from '../verdict.ts'
import { usageError } from './arguments.ts'
import type { Request } from './commands.ts'
import { parseObject, readAll, readLines } from './input.ts'
import { skipWasmOptimiser } from './one-shot.ts'
import { print, printError, printJson, printNotices, terminalWidth } from './output.ts'
import { showVerdict } from './show-verdict.ts'

export async function run({ operands, json, jsonl, fork, cwd, policy }: Request): Promise<number> {
  if (jsonl && operands.length > 0) usageError('check', '--jsonl reads its commands from stdin')
  if (!jsonl && operands.length !== 1) usageError('check', 'give one command, in quotes: dtree-guard check "ls -l"')
  const guard = await openGuard({ cwd, policy, fork })
  printNotices(guard.notices)
  if (guard.policyError) printError(guard.policyError)
  if (jsonl) {
    await checkLines(guard)
    return guard.policyError ? 2 : 0
  }
  const verdict = await checkOne(guard, operands[0] as string)
  if (json) await printJson([verdict])
  else if (!guard.policyError) await print(await showVerdict(verdict, terminalWidth()))
  if (guard.policyError) return 2
  return verdict.allowed ? 0 : 1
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

async function checkLines(guard: Guard): Promise<void> {
  let number = 0
  for await (const lines of readLines(process.stdin, limits.jsonLineBytes)) {
    if (!(await printJson(lines.map(line => checkLine(guard, line, ++number))))) return
  }
}

function checkLine(guard: Guard, line: Buffer | undefined, number: number): Verdict {
  try {
    if (!line) throw new Error(`it is longer than the limit of ${limits.jsonLineBytes} bytes`)
    const { command } = parseObject(line)
    if (typeof command !== 'string') throw new Error('"command" is not a string')
    return guard.check(command)
  } catch (error) {
    const reason = `line ${number}: ${(error as Error).message}`
    return { allowed: false, command: '', code: 'input', reason, hint: 'send one {"command": "..."} a line' }
  }
}
