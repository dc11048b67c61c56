import fc from 'fast-check'
import { parse } from 'jsonc-parser'
import { expect, test } from 'vitest'
import { agentNamed } from '../../../guard/agents/agents.ts'
import { withHook, withoutHook } from '../../../guard/agents/register.ts'

const codex = agentNamed('codex')
const command = { program: '/bin/dtree-guard', args: 'hook --defer' }
const hook = { type: 'command', command: '/bin/dtree-guard hook --defer' }
const group = { matcher: '^(Bash)$', hooks: [hook] }
const theirs = { hooks: [{ type: 'command', command: 'dtree-guard hook || exit 2' }] }
const install = (text: string) => withHook(text, codex, command)
const uninstall = (text: string) => withoutHook(text, codex, command)

test.each([['  '], ['    '], ['\t']])('the hook is laid out like the rest, indented by %j', indent => {
  const laidOut = (value: object) => `${JSON.stringify(value, null, indent)}\n`.replaceAll('\n', '\r\n')
  expect(install(laidOut({ z: 1, a: [] }))).toBe(laidOut({ z: 1, a: [], hooks: { PreToolUse: [group] } }))
  expect(install(laidOut({ hooks: {}, a: 1 }))).toBe(laidOut({ hooks: { PreToolUse: [group] }, a: 1 }))
  expect(install(laidOut({ hooks: { PreToolUse: [theirs] } }))).toBe(
    laidOut({ hooks: { PreToolUse: [theirs, group] } }),
  )
})

test('whatever the spaces and comments, installing adds only the hook, and uninstalling gives the very text back', () => {
  const settings = fc.constantFrom<object>(
    { a: 1 },
    { a: '//', hooks: { Stop: [] }, b: {} },
    { hooks: { PreToolUse: [theirs], Stop: [] } },
    { hooks: { PreToolUse: [null, 1, { hooks: 2 }] } },
  )
  const gaps = fc.infiniteStream(fc.constantFrom('', '', ' ', '\n', '\n\t', '\r\n  ', ' // a, "b" }\n', '/* ] */'))
  const property = fc.property(settings, gaps, (value, gap) => {
    const text = JSON.stringify(value).replace(/"[^"]*"|\w+|./g, token => token + gap.next().value)
    const installed = install(text)
    const errors: [] = []
    const { hooks = {} } = Object(value)
    const expected = { ...value, hooks: { ...hooks, PreToolUse: [...(hooks.PreToolUse ?? []), group] } }
    expect([parse(installed, errors), errors]).toEqual([expected, []])
    expect(install(installed)).toBe(installed)
    expect(uninstall(installed)).toBe(text)
  })
  fc.assert(property, { numRuns: 1000 })
})

test('a hook from another place gets the new program, and keeps its flags', () => {
  const withCommand = (text: string) => JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ command: text }] }] } })
  const old = withCommand(`/old/node '/old place/dtree-guard.cjs' hook --defer --log`)
  expect(install(old)).toBe(withCommand('/bin/dtree-guard hook --defer --log'))
  expect(uninstall(old)).toBe('{}')
})

test("uninstalling leaves the user's hooks and comments that stand beside ours", () => {
  const [ours, other] = [JSON.stringify(hook), '{"command":"mine"}']
  const around = (items: string) => `{"hooks":{"PreToolUse":[{"hooks":[${items}]}]}}`
  expect(uninstall(around(`${ours},${other},${ours}`))).toBe(around(other))
  expect(uninstall(around(`// why\n${ours}/* a */,${other}`))).toBe(around(`// why\n/* a */${other}`))
  expect(uninstall(around(`// why\n${ours}`))).toBe(around('// why\n'))
})
