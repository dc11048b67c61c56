import { limits } from '../limits.ts'
import { type Refusal, refuse, type Span, show } from '../verdict.ts'
import { readWord, type Word } from './word.ts'

export type Operator = '|' | '&&' | '||' | ';'

export type SimpleCommand = {
  words: [Word, ...Word[]]
  /** Each is `2>/dev/null` or `2>&1`. */
  redirections: string[]
  /** What joins it to the next command. A newline and the end of the text count as `;`. */
  operator: Operator
}

const unprintable = /[^\P{Cc}\t\n]|\p{Cs}/u
const blank = /[ \t]+|(?<=[ \t])\\\n|#[^\n]*/y
const operator = /&&|\|\||\|(?!&)|[;\n]/y
const harmlessRedirection = /2>(?:[ \t]*\/dev\/null|&1)(?=[ \t\n|;]|&&|$)/y
const otherRedirection = /\d*[<>][<>&|!]*|&>+|\|&/y
const assignment = /^[A-Za-z_]\w*\+?=/
const keywords = new Set(['if', 'for', 'while', 'until', 'case', 'select', 'function', 'coproc', 'repeat', '!'])

/** Step 1: turns the text into simple commands of literal words, and refuses all other shell syntax by name. */
export function read(source: string, home: string): SimpleCommand[] {
  refuseUnreadable(source)
  const commands: SimpleCommand[] = []
  let at = skipBlankLines(source, 0)
  while (at < source.length) {
    if (commands.length === limits.simpleCommands) refuseTooLong(`${limits.simpleCommands} commands`)
    const { command, end } = readCommand(source, at, home)
    commands.push(command)
    at = skipBlankLines(source, end)
  }
  const last = commands.at(-1)
  if (!last) refuse({ code: 'empty', reason: 'there is no command', hint: 'type a command, such as ls' })
  if (last.operator !== ';') refuseSyntax(`nothing follows ${show(last.operator)}`, last.words[0].span)
  return commands
}

function readCommand(source: string, start: number, home: string): { command: SimpleCommand; end: number } {
  const words: Word[] = []
  const redirections: string[] = []
  let at = start
  while (at < source.length && !matchAt(operator, source, at)) {
    const skipped = matchAt(blank, source, at)
    const redirection = matchAt(harmlessRedirection, source, at)
    if (redirection) redirections.push(redirection.replace(/[ \t]/g, ''))
    at += skipped.length + redirection.length
    if (skipped || redirection) continue
    refuseOtherSyntax(source, at, words.length === 0)
    const word = readWord(source, at, home)
    if (redirections.length > 0) refuseRedirection('a word follows a redirection', word.span)
    words.push(word)
    at = word.span[1]
  }
  const [program, ...rest] = words
  if (!program) refuseSyntax('a command is missing here', [start, start + 1])
  const typed = matchAt(operator, source, at)
  const joiner = typed === '' || typed === '\n' ? ';' : (typed as Operator)
  return { command: { words: [program, ...rest], redirections, operator: joiner }, end: at + typed.length }
}

function matchAt(pattern: RegExp, source: string, at: number): string {
  pattern.lastIndex = at
  return pattern.exec(source)?.[0] ?? ''
}

function skipBlankLines(source: string, start: number): number {
  let at = start
  for (;;) {
    const skipped = source.charAt(at) === '\n' ? 1 : matchAt(blank, source, at).length
    if (skipped === 0) return at
    at += skipped
  }
}

function refuseUnreadable(source: string): void {
  if (source.length > limits.commandLength) refuseTooLong(`${limits.commandLength} characters`)
  const at = source.search(unprintable)
  if (at < 0) return
  refuse({
    code: 'character',
    reason: `the control character U+${source.charCodeAt(at).toString(16).toUpperCase().padStart(4, '0')} is not text`,
    hint: 'remove it; only tab and newline are accepted',
    span: [at, at + 1],
  })
}

function refuseOtherSyntax(source: string, at: number, isFirstWord: boolean): void {
  const redirection = matchAt(otherRedirection, source, at)
  if (redirection) refuseRedirection(`${show(redirection)} is a redirection`, [at, at + redirection.length])
  const char = source.charAt(at)
  const first = isFirstWord ? matchAt(/[^ \t\n;|&]*/y, source, at) : char
  const span: Span = [at, at + Math.max(first.length, 1)]
  if (char === '&') {
    refuse({ code: 'background', reason: '`&` leaves a command running', hint: 'join commands with ; or &&', span })
  }
  if (assignment.test(first)) {
    const hint = 'leave the assignment out and type the value where it is used'
    refuse({ code: 'assignment', reason: `${show(first)} sets a variable`, hint, span })
  }
  if (char === '(' || char === ')' || (isFirstWord && (keywords.has(first) || first === '{' || first === '[['))) {
    const hint = 'write simple commands joined by |, &&, || or ;, and quote a parenthesis that belongs to a word'
    refuse({ code: 'compound', reason: `${show(first)} belongs to a compound command`, hint, span })
  }
}

function refuseRedirection(reason: string, span: Span): never {
  const hint = 'only 2>/dev/null and 2>&1 are accepted, after the last word; name an input file as an operand'
  return refuse({ code: 'redirection', reason, hint, span })
}

function refuseSyntax(reason: Refusal['reason'], span: Span): never {
  return refuse({ code: 'syntax', reason, hint: 'put a command on each side of an operator', span })
}

function refuseTooLong(limit: string): never {
  return refuse({ code: 'too-long', reason: `the limit is ${limit}`, hint: 'split it into several calls' })
}
