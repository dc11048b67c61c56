import { type EngineCalls, type ModCalls, protocolVersion, quietly } from '../protocol.ts'
import { link } from '../rpc.ts'
import { folders } from './environment.ts'
import type { Host } from './host.ts'

/** Starts the engine under Node. If it cannot start or dies, `onGone` hears why and every call to it rejects. */
export function startEngine($: Host, calls: ModCalls, options: object, onGone: (why: string) => void): EngineCalls {
  const argv = ['/bin/sh', `${$.plugin.root}/start.sh`, String(protocolVersion), JSON.stringify(options)]
  const child = folders($).then(env => $.process.open({ argv, env }))
  // A failed write means that the engine has gone, which the read loop reports.
  const engine = link<EngineCalls>(calls, text => quietly(child.then(({ token }) => $.process.send({ token, text }))))

  async function readUntilExit(): Promise<string> {
    const { token } = await child
    const unread = { stdout: '', stderr: '' }
    for (;;) {
      const piece = await $.process.read({ token })
      if ('exit' in piece) return lastWords(unread.stderr)
      unread[piece.stream] += piece.text
      const lines = unread.stdout.split('\n')
      unread.stdout = lines.pop() ?? ''
      for (const line of lines) engine.receive(line)
    }
  }

  void readUntilExit()
    .catch((error: Error) => {
      // After a line that is no message, it still runs.
      quietly(child.then(({ token }) => $.process.end({ token })))
      return error.message
    })
    .then(why => {
      onGone(why)
      engine.close(why)
    })
  return engine.remote
}

/** Node puts the cause of a crash among lines of source and stack. */
function lastWords(stderr: string): string {
  const lines = stderr.split('\n').filter(Boolean)
  return (lines.find(line => /^\w*Error\b/.test(line)) ?? lines.at(-1) ?? 'It was ended.').slice(0, 1000)
}
