import type { Context } from '../context.ts'
import type { Judge, Render } from '../judge.ts'
import type { Policy } from '../rules/policy.ts'
import { judgeToolCall, type ToolCall, type ToolVerdict } from '../tool-call.ts'
import { type Refusal, type RefusalCode, refuse, type Verdict } from '../verdict.ts'
import { ruleForCommand, ruleForTool } from './call-rules.ts'
import { describeRule, type HostRule, limiting } from './rules.ts'

type Checks = { check: (command: string) => Verdict; checkToolCall: (call: ToolCall) => ToolVerdict }

/** The guard's verdicts, except that a call which one of these deny or ask rules covers is refused. */
export function checksUnder(all: HostRule[], policy: Policy, context: Context, toRun: Render, judge: Judge): Checks {
  const rules = limiting(all)
  const unlessCovered: Render = approved => {
    const rule = ruleForCommand(rules, approved, context.home)
    return rule ? refuse(refusalBy(rule, 'denied')) : toRun(approved)
  }
  return {
    check: command => {
      const rule = ruleForTool(rules, { tool: 'Bash', input: { command } })
      if (rule) return { allowed: false, command, ...refusalBy(rule, 'tool') }
      return judge(command, policy, context, unlessCovered)
    },
    checkToolCall: call => {
      const rule = ruleForTool(rules, call)
      if (rule) return { allowed: false, ...refusalBy(rule, 'tool') }
      return judgeToolCall(call, policy, context, unlessCovered, judge)
    },
  }
}

function refusalBy(rule: HostRule, code: RefusalCode): Refusal {
  return {
    code,
    reason: describeRule(rule),
    hint: 'do without it, and say what you could not check',
    rule: rule.source,
  }
}
