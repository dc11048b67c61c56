import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { copyToClipboard } from '../../../frontends/tui/clipboard.ts'
import { scratchFolder } from '../../core/transcript/records.ts'

const answer = '-n "日本語"\n$HOME'

/** PATH holds only these stand-ins. */
function desktop(tools: Record<string, string>) {
  const folder = scratchFolder()
  for (const [name, script] of Object.entries(tools))
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}`, { mode: 0o755 })
  for (const [name, value] of Object.entries({ PATH: folder, DISPLAY: 'x', WAYLAND_DISPLAY: 'w', TMUX: '' }))
    vi.stubEnv(name, value)
  return folder
}

afterEach(() => {
  vi.unstubAllEnvs()
  vi.restoreAllMocks()
})

test("the desktop's tool gets the text as it is", async () => {
  const folder = desktop({ 'wl-copy': '/bin/cat > "$0.got"' })
  expect(await copyToClipboard(answer)).toEqual({ isCopied: true })
  expect(readFileSync(join(folder, 'wl-copy.got'), 'utf8')).toBe(answer)
})

test('where that fails, the next way that works gets it', async () => {
  const folder = desktop({ 'wl-copy': 'exit 1', tmux: '/bin/cat > "$0.got"' })
  vi.stubEnv('TMUX', 'a server')
  expect(await copyToClipboard(answer)).toEqual({ isCopied: true, caveat: expect.stringContaining("tmux's buffer") })
  expect(readFileSync(join(folder, 'tmux.got'), 'utf8')).toBe(answer)
})

test('with no tool, the terminal is offered the text, and no success is claimed', async () => {
  desktop({})
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true)
  expect(await copyToClipboard(answer)).toEqual({ isCopied: false, caveat: expect.stringContaining('OSC 52') })
  expect(write).toHaveBeenCalledWith(`\x1b]52;c;${Buffer.from(answer).toString('base64')}\x07`)
})
