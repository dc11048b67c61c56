import { expect } from 'vitest'
import type { ScriptedRequest } from '../../core/scripted/model.ts'

/** The cache marker moves to the newest message on every request, and is not part of the cached text. */
const text = (value: unknown) => JSON.stringify(value, (key, each) => (key === 'cache_control' ? undefined : each))

/** The API takes a string as one text block, and the host writes a block only where it puts the marker. */
const messages = ({ body }: ScriptedRequest) =>
  body.messages.map(({ content, ...rest }) =>
    text({ ...rest, content: typeof content === 'string' ? [{ type: 'text', text: content }] : content }),
  )

/** The host's first system block is its billing header, which says whether it runs interactively. Only that may differ. */
const system = ({ body }: ScriptedRequest) => text(body.system).replace('cc_entrypoint=sdk-cli;', 'cc_entrypoint=cli;')

export function expectSamePrefix(parent: ScriptedRequest | undefined, fork: ScriptedRequest | undefined) {
  if (!parent || !fork) throw new Error('a request is missing')
  expect(fork.model).toBe(parent.model)
  expect(fork.body.output_config).toEqual(parent.body.output_config)
  expect(parent.body.tools?.length).toBeGreaterThan(5)
  expect(text(fork.body.tools)).toBe(text(parent.body.tools))
  expect(system(fork)).toBe(system(parent))
  expect(messages(fork).slice(0, parent.body.messages.length)).toEqual(messages(parent))
}
