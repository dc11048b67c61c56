import { execaSync } from 'execa'
import { has } from '../../test/support/programs.ts'

/** For `test.skipIf`. bubblewrap and strace exist only on Linux, and some containers forbid their namespaces. */
export function hasSandbox(): boolean {
  if (!['bwrap', 'strace', 'zsh', 'git'].every(has)) return false
  const { failed, stderr } = execaSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true'], { reject: false })
  if (!failed) return true
  if (process.env.CI) throw new Error(`bubblewrap cannot make a sandbox, and CI must run every test: ${stderr}`)
  process.stderr.write(`Skipping the tests that need a sandbox: ${stderr}\n`)
  return false
}
