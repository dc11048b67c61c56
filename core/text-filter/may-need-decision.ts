import { proseOf } from './prose.ts'
import { REQUEST } from './requests.ts'

// How far from the end each sign counts, in characters. Options often follow their question; a request comes last.
const QUESTION_REACH = 1500
const OPTIONS_REACH = 1500
const REQUEST_REACH = 500

/** A mark that ends a sentence, unlike those in `a ?? b`, `a?.b` or a quotation. */
const QUESTION = /[^\s?]\?+[!)_]*(\s|$)|\p{L}[ \u00a0\u202f]\?$|[？¿؟]/mu

/** A line that starts with `A)`, `(b)` or `Option 2`. Bare numbers are left out: they mostly count steps done. */
const OPTION =
  /^[-#|\d. \t]{0,8}(\(?[a-h][).:] |(option|approach|alternative|opci[oó]n|op[cç][aã]o|variante|вариант|方案|选项|案|選択肢) ?[a-h1-8]\b)/gimu
const OPTIONS_HEADING = /\b(options|choices|alternatives|ways (forward|to proceed))( are| here)?:?$/im

/**
 * Whether a reply may leave a decision with the user. It runs before any model call and errs towards yes:
 * a small model then drops the likes of "anything else?".
 */
export function mayNeedDecision(reply: string): boolean {
  const prose = proseOf(reply)
  return (
    QUESTION.test(prose.slice(-QUESTION_REACH)) ||
    REQUEST.test(prose.slice(-REQUEST_REACH)) ||
    listsOptions(prose.slice(-OPTIONS_REACH))
  )
}

function listsOptions(text: string): boolean {
  return (text.match(OPTION)?.length ?? 0) >= 2 || OPTIONS_HEADING.test(text)
}
