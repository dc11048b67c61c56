import type { Context } from '../context.ts'
import { checksUnder } from '../host/checks.ts'
import { insideOnly } from '../host/read-rules.ts'
import type { HostRules } from '../host/rules.ts'
import type { Render } from '../judge.ts'
import { pathPacks } from '../policy/builtin-layers.ts'
import { compileDeniedPaths } from '../policy/denied-paths.ts'
import { projectFolder } from '../policy/repository.ts'
import type { DeniedPath, Policy } from '../rules/policy.ts'
import { judgeSpelledOut } from '../spell/judge.ts'
import type { ToolCall, ToolVerdict } from '../tool-call.ts'

type Approve = (call: ToolCall, toRun: Render) => ToolVerdict

/** Allows a read inside the project that names no secret, and that no deny or ask rule of Claude Code's covers. */
export function approver(policy: Policy, host: HostRules, context: Context): Approve {
  const project = host.readsOnlyInside ? host.cwd : projectFolder({ ...context, cwd: host.cwd })
  const inside = { ...policy, reach: insideOnly({ ...host, cwd: project, directories: [] }, context) }
  const secrets = compileDeniedPaths([pathPacks.secrets], context)
  const alsoDenying = (more: DeniedPath[]): Policy => ({ ...inside, deniedPaths: [...policy.deniedPaths, ...more] })
  const withSecrets = alsoDenying(secrets)
  // diff gets --no-dereference only under a denial. Secrets at fixed places, such as ~/.ssh, are one that hides no project file.
  const withOutsideSecrets = alsoDenying(secrets.filter(({ pattern }) => pattern[0] !== '**'))
  const judgeUnder = (rules: Policy, call: ToolCall, toRun: Render): ToolVerdict =>
    checksUnder(host.rules, rules, context, toRun, judgeSpelledOut).checkToolCall(call)

  // A call is judged twice. It may not name a secret, but the command that runs skips only what the user has denied.
  return (call, toRun) => {
    let followsLinks = false
    const first = judgeUnder(withSecrets, call, approved => {
      followsLinks = approved.some(({ table: { content } }) => content?.walks === 'folders' && content.insert)
      return ''
    })
    return first.allowed ? judgeUnder(followsLinks ? withOutsideSecrets : inside, call, toRun) : first
  }
}
