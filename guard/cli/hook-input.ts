import { isAbsolute } from 'node:path'
import { limits } from '../limits.ts'
import { parseObject, readAll } from './input.ts'

export type HookInput = { tool: string; input: unknown; cwd: string }

/** The call that an agent sends to its hook for `expected`, its event before a tool runs. */
export async function readHookInput(expected: string): Promise<HookInput> {
  const bytes = await readAll(process.stdin, limits.jsonLineBytes)
  if (!bytes) throw new Error(`it is longer than the limit of ${limits.jsonLineBytes} bytes`)
  const { hook_event_name: event = expected, tool_name: tool, tool_input: input, cwd } = parseObject(bytes)
  if (event !== expected) throw new Error(`the event is not ${expected}`)
  if (typeof tool !== 'string') throw new Error('"tool_name" is not a string')
  if (typeof cwd !== 'string' || !isAbsolute(cwd)) throw new Error('"cwd" is not an absolute path')
  return { tool, input, cwd }
}
