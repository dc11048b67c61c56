import { type Command, InvalidArgumentError } from 'commander'

export type ForkFlags = {
  session?: string
  parallel?: number
  spendCap?: number
  timeLimit?: number
  maxTurns?: number
}

export function parseNumber(text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text)
  throw new InvalidArgumentError('It must be a number.')
}

/** For a flag that may be given many times. */
export const collect = (text: string, earlier: string[] = []): string[] => [...earlier, text]

/** The flags of every command that can start a fork. */
export function withForkFlags(command: Command): Command {
  return command
    .option('--session <id>', 'the conversation, by the start of its id (default: the latest here)')
    .option('--parallel <forks>', 'forks that may run at once (default: 3)', parseNumber)
    .option('--spend-cap <dollars>', 'what the forks of one question may cost (default: 5)', parseNumber)
    .option('--time-limit <seconds>', 'for one fork (default: 300)', parseNumber)
    .option('--max-turns <turns>', 'for one fork (default: 30)', parseNumber)
}
