import { type Command, InvalidArgumentError } from 'commander'

export type ForkFlags = {
  session?: string
  parallel?: number
  spendCap?: number
  timeLimit?: number
  maxTurns?: number
}

export function number(text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text)
  throw new InvalidArgumentError('It must be a number.')
}

/** For a flag that may be given many times. */
export const each = (text: string, earlier: string[] = []): string[] => [...earlier, text]

/** The flags of every command that can start a fork. */
export function withForkFlags(command: Command): Command {
  return command
    .option('--session <id>', 'the conversation, by the start of its id (default: the latest here)')
    .option('--parallel <forks>', 'forks that may run at once (default: 3)', number)
    .option('--spend-cap <dollars>', 'what the forks of one question may cost (default: 5)', number)
    .option('--time-limit <seconds>', 'for one fork (default: 300)', number)
    .option('--max-turns <turns>', 'for one fork (default: 30)', number)
}
