import { defaultHangLimit } from '../run.ts'
import { Sandbox } from './sandbox.ts'
import type { WorkTree } from './work-tree.ts'

/** `piped` is whether the call's input came from the call before it. */
export type Call = { words: string[]; piped: boolean }

export const shells = {
  bash: {
    start: ['bash', '--norc', '-c'],
    bracket: '[',
    oddOptions: 'shopt -s extglob nullglob dotglob globstar; set -H',
  },
  zsh: {
    start: ['zsh', '-f', '-c'],
    bracket: "'['",
    oddOptions: 'setopt extended_glob rc_quotes magic_equal_subst brace_ccl null_glob rc_expand_param',
  },
}
type ShellName = keyof typeof shells
export const shellNames = Object.keys(shells) as ShellName[]

// The guard refuses these control characters, so no accepted word holds one.
const [wordEnd, callEnd, caseEnd] = ['\0', '\x01', '\x02']

/**
 * A real shell in which each program is a function that reports its words. A function gets the same expanded words
 * as a program, without the cost of starting one. It waits for the end of its input, so a pipeline reports in order.
 */
export class RecordingShell {
  readonly name: ShellName
  readonly sandbox: Sandbox

  constructor(name: ShellName, workTree: WorkTree, programs: string[], odd = false) {
    const { start, bracket, oddOptions } = shells[name]
    const functions = programs.map(
      program => `function ${program === '[' ? bracket : program} { record '${program}' "$@"; }`,
    )
    const driver = String.raw`
      # printf, command and builtin are all recorded, so the real printf is uncovered for a moment.
      say() { unset -f printf; printf "$@"; printf() { record printf "$@"; }; }
      record() {
        piped=
        while read -r _; do piped=yes; done
        say '%s\0' "$piped" "$@" >&3
        say '\1' >&3
        say 'output\n'
        return $outcome
      }
      ${functions.join('\n')}
      ${odd ? oddOptions : ''}
      while IFS= read -r -d '' outcome && IFS= read -r -d '' text; do
        eval "$text" 3>&2 </dev/null >/dev/null
        say '\2' >&2
      done`
    this.name = name
    this.sandbox = new Sandbox(workTree, [...start, driver])
  }

  /** Every program ends with `status`. A message from the shell itself spoils the calls, as it should. */
  async calls(text: string, status: number): Promise<Call[]> {
    const fields = [String(status), text]
    const reply = await this.sandbox.ask(fields, new RegExp(`${caseEnd}$`), defaultHangLimit)
    return reply
      .slice(0, -1)
      .split(callEnd)
      .filter(Boolean)
      .map(call => {
        const [piped, ...words] = call.split(wordEnd)
        if (piped !== '' && piped !== 'yes') throw new Error(`the shell said: ${piped}`)
        return { words: words.slice(0, -1), piped: piped === 'yes' }
      })
  }
}
