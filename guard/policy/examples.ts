import type { Context } from '../context.ts'
import { judge } from '../judge.ts'
import type { Policy } from '../rules/policy.ts'
import type { Verdict } from '../verdict.ts'
import type { Layer } from './layer.ts'
import type { KeyPath } from './locate.ts'

export type Outcome = { path: KeyPath; verdict: Verdict; passed: boolean }

/** Judges every example in a layer's tables and sets. Nothing is run. */
export function judgeExamples({ file }: Layer, policy: Policy, context: Context): Outcome[] {
  return (['sets', 'commands'] as const).flatMap(section =>
    Object.entries(file[section] ?? {}).flatMap(([name, { examples }]) =>
      (['allow', 'refuse'] as const).flatMap(expected =>
        (examples?.[expected] ?? []).map((command, index) => {
          const verdict = judge(command, policy, context)
          const path = [section, name, 'examples', expected, index]
          return { path, verdict, passed: verdict.allowed === (expected === 'allow') }
        }),
      ),
    ),
  )
}
