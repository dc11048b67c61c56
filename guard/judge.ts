import type { Context } from './context.ts'
import { matchLine } from './match/line.ts'
import type { Policy } from './policy/policy.ts'
import { confirm } from './shell/confirm.ts'
import { read } from './shell/read.ts'
import { render } from './shell/render.ts'
import { refusalFrom, refuse, type Verdict } from './verdict.ts'

/** The one verdict function, for forks, `check`, the hook and the fuzzer. It never throws. */
export function judge(command: string, policy: Policy, context: Context): Verdict {
  try {
    if (context.platform === 'win32') {
      refuse({ code: 'platform', reason: 'the guard does not know the shells and paths of Windows', hint: 'use WSL' })
    }
    const commands = read(command, context.home)
    confirm(command, commands)
    const matched = matchLine(commands, policy, context)
    const caveats = [...new Set(matched.flatMap(({ table }) => table.caveat ?? []))]
    return { allowed: true, command, run: render(matched), ...(caveats.length > 0 && { caveats }) }
  } catch (error) {
    return { allowed: false, command, ...refusalFrom(error) }
  }
}
