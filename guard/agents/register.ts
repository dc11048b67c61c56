import type { Node } from 'jsonc-parser'
import type { Agent } from './agents.ts'
import { append, holdsOnly, member, parseJson, remove, replace } from './json-text.ts'

// All three agents keep hooks as { "hooks": { EVENT: [{ "matcher": …, "hooks": [{ "type", "command" }] }] } }.

/** How the hook is started: the words that name dtree-guard, then its arguments. */
export type HookCommand = { program: string; args: string }

/** The settings with the hook in them. Where it is there already, only its program changes, so added flags stay. */
export function withHook(text: string, { event, tools }: Agent, { program, args }: HookCommand): string {
  const { root, events, groups } = locate(text, event)
  const [ours] = findOurs(groups, program)
  if (ours) return ours.program === program ? text : replace(text, ours.command, `${program} ${ours.args}`)
  const group = {
    matcher: `^(${Object.keys(tools).join('|')})$`,
    hooks: [{ type: 'command', command: `${program} ${args}` }],
  }
  // Last, because Codex remembers which hooks are trusted by their places.
  if (groups) return append(text, groups, group)
  return events ? append(text, events, [group], event) : append(text, root, { [event]: [group] }, 'hooks')
}

/** The settings without the hook, and without what held nothing else. */
export function withoutHook(text: string, agent: Agent, command: HookCommand): string {
  const { events, groups } = locate(text, agent.event)
  const [ours] = findOurs(groups, command.program)
  if (!ours) return text
  let gone = ours.hook
  for (const holder of [ours.group, groups?.parent, events?.parent]) {
    if (!holder || !holdsOnly(text, gone)) break
    gone = holder
  }
  // A group whose list of hooks is left with only a comment stays too.
  return withoutHook(remove(text, gone), agent, command)
}

function locate(text: string, event: string): { root: Node; events?: Node; groups?: Node } {
  const root = parseJson(text)
  const events = member(root, 'hooks')
  const groups = member(events, event)
  if (root.type !== 'object') throw new Error('it is not a JSON object')
  if (events && events.type !== 'object') throw new Error('"hooks" is not an object')
  if (groups && groups.type !== 'array') throw new Error(`"hooks.${event}" is not a list`)
  return { root, events, groups }
}

type Ours = HookCommand & { group: Node; hook: Node; command: Node }

/** Every `dtree-guard hook --defer`, from wherever it was installed. A plain `dtree-guard hook` is the user's own. */
function findOurs(groups: Node | undefined, current: string): Ours[] {
  return (groups?.children ?? []).flatMap(group =>
    (member(group, 'hooks')?.children ?? []).flatMap(hook => {
      const command = member(hook, 'command')
      const [, program = '', args = ''] = /^(.*?) (hook --defer(?: .*)?)$/s.exec(String(command?.value)) ?? []
      const isOurs = program === current || /(?:^|[/ '"])dtree-guard(?:\.cjs)?['"]?$/.test(program)
      return command && isOurs ? [{ group, hook, command, program, args }] : []
    }),
  )
}
