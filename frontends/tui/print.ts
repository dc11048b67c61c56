import { printable } from '../../guard/printable.ts'

/** JSON leaves C1 controls and bidi marks as they are, and a terminal acts on those too. */
export function jsonText(value: unknown): string {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`
  return JSON.stringify(value, null, 2).replace(/[^ -~\n]/gu, char => (printable(char) === char ? char : escaped(char)))
}

export function printJson(value: unknown): void {
  console.log(jsonText(value))
}

export function warn(problem: string): void {
  console.error(`dtree: ${printable(problem)}`)
}
