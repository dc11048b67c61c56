import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Lab } from './lab.ts'

/**
 * The arguments with which `bwrap` runs a program on a machine whose administrator has written these JSON files.
 * They go in `/etc/claude-code` of a mount namespace: the machine's own `/etc` is never written.
 */
export function managed(lab: Lab, files: Record<string, object>): string[] {
  const folder = join(lab.root, 'managed')
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), JSON.stringify(content))
  }
  const others = readdirSync('/etc').filter(name => name !== 'claude-code')
  const etc = others.flatMap(name => ['--ro-bind-try', join('/etc', name), join('/etc', name)])
  return ['--dev-bind', '/', '/', '--tmpfs', '/etc', ...etc, '--ro-bind', folder, '/etc/claude-code']
}

/** A login by a made-up token. What Claude Code would ask its makers about it ends at the scripted model. */
export function withToken(lab: Lab, token = 'dummy-token') {
  return { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: token, HTTPS_PROXY: lab.model.url, NO_PROXY: '127.0.0.1' }
}
