import { spell } from '../generate/shell.ts'
import { defaultHangLimit } from '../run.ts'
import { Sandbox } from './sandbox.ts'
import type { WorkTree } from './work-tree.ts'

export type Finding = 'takes a word' | 'takes no word' | 'wants "="' | 'unknown to the program' | 'undecided'

/** Runs the program with these arguments, and resolves with its complaints. */
type Ask = (...words: string[]) => Promise<string>

const driver = String.raw`while IFS= read -r -d '' text; do (eval "$text") </dev/null >/dev/null; printf '\0end\0' >&2; done`

const wantsValue =
  /requires (?:an? )?(?:argument|value|parameter)|value is required|missing (?:an )?argument|takes (?:one|two|a) param|(?:needs|must have) an? /i
const unknown =
  /unrecogni[sz]ed|unknown|(?:invalid|illegal|bad) (?:option|argument -)|unexpected argument|wasn't expected/i
/** From getopt and git, which hand a flag the next word whatever it looks like. */
const plainComplaint = /(?:unrecognized (?:option '|argument: )|error: (?:unknown option `|invalid option: ))-*zzfirst/

export function probingSandbox(workTree: WorkTree): Sandbox {
  return new Sandbox(workTree, ['env', 'LANG=C', 'bash', '--norc', '-c', driver])
}

function firstLine(text: string): string {
  return text.split('\n', 1)[0] ?? ''
}

function names(complaint: string, flag: string): boolean {
  return complaint.split(/[\s'`:]+/).some(word => word === flag || word === flag.replace(/^-+/, ''))
}

/**
 * Tells from a program's complaints whether a flag takes the next word. Two flags that no program has are put after
 * it: a program that complains of the first as it does without the flag has not taken it, and one that complains of
 * the second, or of the first in other words, has.
 */
export async function proberFor(name: string, sandbox: Sandbox): Promise<(flag: string) => Promise<Finding>> {
  const ask: Ask = async (...words) => {
    const text = [...name.split(' '), ...words].map(word => spell(word)).join(' ')
    return (await sandbox.ask([text], /\0end\0$/, defaultHangLimit)).slice(0, -'\0end\0'.length)
  }
  const ofFlag = firstLine(await ask('--zzfirst', '--zzsecond'))
  const ofOperand = firstLine(await ask('zzword'))
  return async flag => {
    const reply = await ask(flag, '--zzfirst', '--zzsecond')
    const line = firstLine(reply)
    if (plainComplaint.test(line)) return 'takes no word'
    const disowned = unknown.test(line) && names(line, flag) && !line.includes('zz')
    if (!disowned && ofFlag.includes('zzfirst') && reply.includes(ofFlag)) return withPlainWords(ask, flag)
    if (line.includes('zz')) return 'takes a word'
    const ofWord = firstLine(await ask(flag, 'zzword'))
    if (wantsValue.test(firstLine(await ask(flag)))) {
      return ofWord.includes('requires an argument') ? 'wants "="' : 'takes a word'
    }
    if (disowned) {
      const knownWithValue = flag.startsWith('--') && !unknown.test(firstLine(await ask(`${flag}=1`)))
      return knownWithValue ? 'wants "="' : 'unknown to the program'
    }
    return ofOperand.includes('zzword') && ofWord === ofOperand ? 'takes no word' : 'undecided'
  }
}

/** Some parsers take the next word unless it looks like a flag, and miss an operand before they miss a value. */
async function withPlainWords(ask: Ask, flag: string): Promise<Finding> {
  if (wantsValue.test((await ask(flag)) + (await ask('a', flag)))) return 'takes a word'
  const line = firstLine(await ask(flag, 'zzword', 'a'))
  return line.includes('zzword') && /valid value|possible values/.test(line) ? 'takes a word' : 'takes no word'
}
