import { UserError } from '../../core/session.ts'
import { printable, printableJson, whyIncomplete, writeAll } from '../../guard/guard.ts'

/** All output goes through here, so that a full disk or a closed pipe is an error. */
export function print(text: string): void {
  try {
    writeAll('stdout', `${text}\n`)
  } catch (error) {
    throw new UserError(`The ${whyIncomplete(error)}.`)
  }
}

export function jsonText(value: unknown): string {
  return printableJson(value, 2)
}

export function printJson(value: unknown): void {
  print(jsonText(value))
}

export function warn(problem: string): void {
  console.error(`dtree: ${printable(problem)}`)
}
