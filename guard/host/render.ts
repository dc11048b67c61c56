import type { Approved } from '../shell/approved.ts'
import { quote, quoteIfNeeded } from '../shell/quote.ts'
import { joinCommands, noCdHooks, renderLine } from '../shell/render.ts'
import { saveLauncher } from './launcher.ts'

/** For these, Claude Code takes exit code 1 for an answer, not for an error. */
const answersWithOne = ['grep', 'egrep', 'fgrep', 'rg', 'diff', 'git grep', 'git diff']

/**
 * The command that the hook hands back. Claude Code applies the user's rules to it, and reads the meaning of an exit
 * code from its last program. So it ends with the typed text, in a place that the shell never reaches.
 */
export function renderForHost(source: string, commands: Approved[]): string {
  const typed = commands.some(wasSpelledOut) ? inLiteralWords(commands) : source
  if (!commands.some(({ table }) => table.grammar === 'cd')) {
    return `${renderLine(commands, throughLauncher)}; \\builtin exit\n${typed}`
  }
  // After `exit`, Claude Code would not note the new directory. Inside an `if`, it does not see the last program.
  // The line has to stay this plain: with a `case` or a `$?` in it, Claude Code no longer follows the `cd` for Read rules.
  const line = renderLine(commands, (text, each) =>
    throughLauncher(text, each, each === commands.at(-1) && answersWithOne.includes(each.table.name)),
  )
  return `if [[ -n always ]]; then ${noCdHooks} ${line}; else\n${typed}\nfi`
}

function wasSpelledOut({ command, typed = command }: Approved): boolean {
  return (
    typed.words.length !== command.words.length || typed.words.some(({ text }, at) => text !== command.words[at]?.text)
  )
}

/** Claude Code does not expand a glob before it applies its rules, so it is shown what the glob matched. */
function inLiteralWords(commands: Approved[]): string {
  return joinCommands(commands, ({ command }) => command.words.map(({ text }) => quoteIfNeeded(text)).join(' '))
}

/**
 * Moves all that stands before the program's own arguments into a script. In plain sight, the `env`, `sh` and `rm`
 * that we add would set off the user's rules about those programs.
 */
function throughLauncher(text: string, { words: [program = '', ...rest] }: Approved, oneIsSuccess = false): string {
  const ownArguments = rest.map(word => ` ${quote(word)}`).join('')
  const start = `${text.slice(0, text.length - ownArguments.length)} "$@"`
  const script = oneIsSuccess ? `${start}\nexit $(($? == 1 ? 0 : $?))` : `exec ${start}`
  return quote(saveLauncher(program, script)) + ownArguments
}
