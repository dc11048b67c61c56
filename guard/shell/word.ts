import { type Refusal, refuse, type Span, show } from '../verdict.ts'

/** `text` is what a program receives; `span` is where it was typed, quotes included. */
export type Word = { text: string; span: Span }

const wordEnd = /[ \t\n|&;<>()]/
/** Unicode spaces and format characters look like separators, or like nothing, and a shell takes them as letters. */
const invisible = /[\p{Z}\p{Cf}]/u
/** After these, bash and zsh both leave a `$` inside double quotes alone, as in "end$" and "a$|b". */
const afterLiteralDollar = /["| \t\n)\\/.,]/
const escapableInDoubleQuotes = /[$`"\\]/
/** Stands for a quoted character in a word's shape. The reader has refused any real NUL. */
const QUOTED = '\0'

/** Reads the word that starts at `start`, or refuses whatever in it a shell would expand. */
export function readWord(source: string, start: number, home: string): Word {
  let text = ''
  let shape = ''
  let at = start
  while (at < source.length && !wordEnd.test(source.charAt(at))) {
    const char = source.charAt(at)
    const quoted = readQuoted(source, at)
    if (!quoted) refuseBareCharacter(source, at)
    text += quoted ? quoted.text : char
    shape += quoted ? QUOTED.repeat(quoted.text.length) : char
    at = quoted ? quoted.end : at + 1
  }
  const expansion = findExpansion(text, shape, home)
  if (expansion) refuse({ ...expansion, span: [start, at] })
  return { text, span: [start, at] }
}

type Quoted = { text: string; end: number }

function readQuoted(source: string, at: number): Quoted | undefined {
  const char = source.charAt(at)
  if (char === '\\') return { text: escaped(source, at), end: at + 2 }
  if (char === '"') return readDoubleQuoted(source, at)
  if (char !== "'") return undefined
  const close = source.indexOf("'", at + 1)
  if (close < 0) refuseOpenQuote(at)
  return { text: source.slice(at + 1, close), end: close + 1 }
}

function readDoubleQuoted(source: string, open: number): Quoted {
  let text = ''
  for (let at = open + 1; at < source.length; at++) {
    const char = source.charAt(at)
    if (char === '"') return { text, end: at + 1 }
    if (char === '`' || (char === '$' && !afterLiteralDollar.test(source.charAt(at + 1)))) refuseDollar(source, at)
    if (char === '\\' && escapableInDoubleQuotes.test(escaped(source, at))) at++
    text += source.charAt(at)
  }
  return refuseOpenQuote(open)
}

function escaped(source: string, backslash: number): string {
  const char = source.charAt(backslash + 1)
  if (char !== '' && char !== '\n') return char
  return refuse({
    code: 'syntax',
    reason: 'a backslash ends the line inside a word',
    hint: 'write the word on one line',
    span: [backslash, backslash + 1],
  })
}

function refuseBareCharacter(source: string, at: number): void {
  const char = source.charAt(at)
  if (char === '`' || (char === '$' && /[^ \t\n]/.test(source.charAt(at + 1)))) refuseDollar(source, at)
  if (!invisible.test(char)) return
  refuse({
    code: 'character',
    reason: 'an invisible character or unusual space stands outside quotes',
    hint: 'separate words with a plain space, or put the character in single quotes',
    span: [at, at + 1],
  })
}

function refuseDollar(source: string, at: number): never {
  const rest = source.slice(at, at + 80)
  const substitution = /^(?:`[^`\n]*`?|\$\([^)\n]*\)?)/.exec(rest)?.[0]
  if (substitution) {
    refuse({
      code: 'substitution',
      reason: `${show(substitution)} runs a command and uses its output`,
      hint: 'run the inner command first and type its result; for the literal text, use single quotes',
      span: [at, at + substitution.length],
    })
  }
  const variable = /^\$(?:\w+|\{[^}\n]*\}?|[!-~]?)/.exec(rest)?.[0] ?? '$'
  return refuse({
    code: 'variable',
    reason: `${show(variable)} is expanded by the shell`,
    hint: 'type the value itself; for a literal $, use single quotes',
    span: [at, at + variable.length],
  })
}

function refuseOpenQuote(at: number): never {
  return refuse({ code: 'syntax', reason: 'this quote is never closed', hint: 'close the quote', span: [at, at + 1] })
}

/** `shape` is the word with its quoted characters masked, so only what the shell acts on is left. */
function findExpansion(text: string, shape: string, home: string): Refusal | undefined {
  if (/(?:^|[=:])~/.test(shape)) {
    const spelled = /^~(?:\/|$)/.test(text) ? `: ${home}${text.slice(1)}` : ', or quote the ~'
    return { code: 'tilde', reason: `the shell expands the ~ in ${show(text)}`, hint: `spell the path out${spelled}` }
  }
  if (/[*?[]/.test(shape) && shape !== '[') {
    return {
      code: 'glob',
      reason: `${show(text)} is a glob, and a file's name could turn it into a flag`,
      hint: "name the files, or quote the pattern for the program: find DIR -name '*.ts', grep -r --include='*.ts'",
    }
  }
  if (hasActiveBraces(shape)) {
    return {
      code: 'brace',
      reason: `the shell acts on the braces in ${show(text)}`,
      hint: 'write each word out, or put the word in single quotes',
    }
  }
  if (/^(?:=.|\^)/s.test(shape)) {
    return { code: 'zsh-form', reason: `zsh can expand ${show(text)}`, hint: 'put the word in single quotes' }
  }
  return undefined
}

/** Only `{}` and git's `@{...}` pass. bash pairs braces loosely (`{a}b,c}` expands), so any comma after one counts. */
function hasActiveBraces(shape: string): boolean {
  const open = shape.indexOf('{')
  if (open >= 0 && shape.includes(',', open)) return true
  return /[{}]/.test(shape.replace(/\{\}|[@^]\{(?:[^{}.]|\.(?!\.))*\}/g, ''))
}
