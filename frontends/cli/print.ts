import { UserError } from '../../core/session.ts'
import { printable, printableJson, whyIncomplete, writeAll } from '../../guard/guard.ts'

/** Whatever the text holds, a terminal shows it and does not act on it. */
export function print(text: string): void {
  printAsIs(printable(text))
}

export function printJson(value: unknown): void {
  printAsIs(printableJson(value, 2))
}

/** For text that is safe already, and has to keep its tabs. A full disk or a closed pipe is an error. */
export function printAsIs(text: string): void {
  try {
    writeAll('stdout', `${text}\n`)
  } catch (error) {
    throw new UserError(`The ${whyIncomplete(error)}.`)
  }
}

export function warn(problem: string): void {
  console.error(`dtree: ${printable(problem)}`)
}
