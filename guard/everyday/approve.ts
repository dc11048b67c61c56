import type { Context } from '../context.ts'
import { checksUnder } from '../host/checks.ts'
import { insideOnly } from '../host/read-rules.ts'
import type { HostRules } from '../host/rules.ts'
import type { Render } from '../judge.ts'
import { packs } from '../policy/builtin-layers.ts'
import { compileDeniedPaths } from '../policy/denied-paths.ts'
import { projectFolder } from '../policy/discover.ts'
import type { DeniedPath, Policy } from '../rules/policy.ts'
import { judgeSpelledOut } from '../spell/judge.ts'
import type { ToolCall, ToolVerdict } from '../tool-call.ts'

export type Approve = (call: ToolCall, toRun: Render) => ToolVerdict

/** Allows a read inside the project that names no secret, and that no deny or ask rule of Claude Code's covers. */
export function approver(policy: Policy, host: HostRules, context: Context): Approve {
  const project = host.readsOnlyInside ? host.cwd : projectFolder({ ...context, cwd: host.cwd })
  const inside = { ...policy, reach: insideOnly({ ...host, cwd: project, directories: [] }, context) }
  const secrets = compileDeniedPaths([packs.secrets], context)
  const alsoDenying = (more: DeniedPath[]): Policy => ({ ...inside, deniedPaths: [...policy.deniedPaths, ...more] })
  const wary = alsoDenying(secrets)
  // diff is kept from following links out only under a denial. These lie in the home and system folders, so it skips no more.
  const linkless = alsoDenying(secrets.filter(({ pattern }) => pattern[0] !== '**'))
  const judgeUnder = (rules: Policy, call: ToolCall, toRun: Render): ToolVerdict =>
    checksUnder(host.rules, rules, context, toRun, judgeSpelledOut).checkToolCall(call)

  return (call, toRun) => {
    let followsLinks = false
    const first = judgeUnder(wary, call, approved => {
      followsLinks = approved.some(({ table: { content } }) => content?.walks === 'folders' && content.insert)
      return ''
    })
    if (!first.allowed) return first
    // A search skips only what the user has denied.
    return judgeUnder(followsLinks ? linkless : inside, call, toRun)
  }
}
