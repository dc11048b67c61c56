import type { Context } from '../context.ts'
import { type Judge, judge } from '../judge.ts'
import { limits } from '../limits.ts'
import type { Policy } from '../rules/policy.ts'
import { readWith } from '../shell/read.ts'
import { render } from '../shell/render.ts'
import { scanWord } from '../shell/word.ts'
import { type Refusal, refusalFrom } from '../verdict.ts'
import { refuseTooMany } from './glob.ts'
import { withNumbersInPrintf } from './printf.ts'
import { type Spelling, spellOut, writeOut } from './spell-out.ts'

/** A hint that repeats the command is only worth reading while it is short. */
const repair = { length: 2000, tries: 12 }

const doubleStar = '** was read as *, as in bash; zsh would search every folder below'

/** Spells the command out, and hands the literal text to the kernel. It never throws. */
export const judgeSpelledOut: Judge = (command, policy, context, toRun = render) => {
  if (context.platform === 'win32') return judge(command, policy, context, toRun)
  try {
    const typed = readWith(scanWord, command, context.home)
    const spellings = spellOut(command, typed, policy, context)
    const { text, origins, typedAt } = writeOut(command, spellings)
    if (text.length > limits.commandLength)
      refuseTooMany(`it spells out to more than ${limits.commandLength} characters`)
    const rules = withNumbersInPrintf(policy, typed)
    const refusedAt = ({ span, isGlob }: Spelling, refusal: Refusal, word = '') => {
      const hint =
        isGlob && hintForMatch(command, span[0], word, () => withoutRefused(command, spellings, rules, context))
      return { ...refusal, allowed: false as const, command, span, hint: hint || refusal.hint }
    }
    const unfinished = spellings.find(({ closed }) => closed.length > 0)
    if (unfinished) return refusedAt(unfinished, unfinished.closed[0] as Refusal)
    const verdict = judge(text, rules, context, approved =>
      toRun(approved.map((each, at) => ({ ...each, typed: typed[at] }))),
    )
    if (verdict.allowed) {
      const hasDoubleStar = typed.some(({ words }) => words.some(({ shape }) => shape.includes('**')))
      const caveats = hasDoubleStar && { caveats: [...(verdict.caveats ?? []), doubleStar] }
      return { ...verdict, command, ...(text !== command && { spelled: text }), ...caveats }
    }
    if (!verdict.span) return { ...verdict, command }
    const [start, end] = verdict.span
    const origin = origins.find(({ span }) => span[0] <= start && start < span[1])
    return origin
      ? refusedAt(origin.from, verdict, origin.word)
      : { ...verdict, command, span: [typedAt(start), typedAt(end)] }
  } catch (error) {
    return { allowed: false, command, ...refusalFrom(error) }
  }
}

function hintForMatch(
  command: string,
  at: number,
  word: string,
  repaired: () => string | undefined,
): string | undefined {
  if (word.startsWith('-')) {
    return command[at] === '-' ? undefined : `a file's name reads as a flag; write ./ before the glob`
  }
  const rest = repaired()
  return rest && `leave out what cannot be read, and name it as an unknown: ${rest}`
}

/** The literal command without the matches that may not be read, if the kernel allows that and each glob keeps one. */
function withoutRefused(command: string, all: Spelling[], policy: Policy, context: Context): string | undefined {
  let spellings = all
  for (let tries = 0; tries < repair.tries && spellings.every(({ words }) => words.length > 0); tries++) {
    const { text, origins } = writeOut(command, spellings)
    if (text.length > repair.length) return undefined
    const verdict = judge(text, policy, context)
    if (verdict.allowed) return text
    const origin = origins.find(({ span }) => span[0] === verdict.span?.[0])
    if (!origin?.from.isGlob || !verdict.code.startsWith('path')) return undefined
    const words = origin.from.words.filter(word => word !== origin.word)
    spellings = spellings.map(each => (each === origin.from ? { ...each, words } : each))
  }
  return undefined
}
