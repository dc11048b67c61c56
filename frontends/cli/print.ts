import { printable, printableJson } from '../../guard/guard.ts'

export function jsonText(value: unknown): string {
  return printableJson(value, 2)
}

export function printJson(value: unknown): void {
  console.log(jsonText(value))
}

export function warn(problem: string): void {
  console.error(`dtree: ${printable(problem)}`)
}
