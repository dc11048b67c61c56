import { findHost } from '../../../core/session.ts'
import { printable } from '../../../guard/guard.ts'
import { print } from '../print.ts'
import { type Check, checkForks, checkHost, checkNode, checkPolicies, checkWall } from './checks.ts'
import { checkPlugin } from './plugin.ts'

export async function doctor(): Promise<void> {
  await report('Node', checkNode)
  const hasHost = await report('claude', () => checkHost(findHost()))
  const withHost = (check: (host: string) => Promise<Check>) => (): Check | Promise<Check> =>
    hasHost ? check(findHost()) : { state: 'note', detail: 'not checked, for want of claude' }
  await report('plugin', withHost(checkPlugin))
  await report('policies', checkPolicies)
  await report('wall', checkWall)
  await report('forks', withHost(checkForks))
}

/** A check that throws has failed, and the others still run. */
async function report(name: string, check: () => Check | Promise<Check>): Promise<boolean> {
  const { state, detail } = await Promise.resolve()
    .then(check)
    .catch((error: Error): Check => ({ state: 'fail', detail: error.message }))
  print(`${(state === 'fail' ? 'FAIL' : state).padEnd(6)}${name.padEnd(10)}${printable(detail)}`)
  if (state === 'fail') process.exitCode = 1
  return state !== 'fail'
}
