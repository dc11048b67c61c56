import { createBirpc } from 'birpc'
import { type EngineCalls, type ModCalls, protocolVersion, serialize } from '../protocol.ts'
import type { Host } from './host.ts'
import { engineCommand } from './location.ts'

/** Starts the engine under Node. If it cannot start or dies, `onGone` hears why and every call to it rejects. */
export function startEngine($: Host, calls: ModCalls, options: object, onGone: (why: string) => void): EngineCalls {
  const argv = [...(engineCommand ?? ['node', `${$.plugin.root}/../engine.js`])]
  const child = $.process.open({ argv: [...argv, String(protocolVersion), JSON.stringify(options)] })
  let receive: (line: string) => void = () => {}
  const engine = createBirpc<EngineCalls, ModCalls>(calls, {
    // A failed write means that the engine has gone, which the read loop reports.
    post: text => void child.then(({ token }) => $.process.send({ token, text })).catch(() => {}),
    on: listener => {
      receive = listener
    },
    serialize,
    deserialize: JSON.parse,
    timeout: -1,
  })

  async function readUntilExit(): Promise<string> {
    const { token } = await child
    const unread = { stdout: '', stderr: '' }
    for (;;) {
      const piece = await $.process.read({ token })
      if ('exit' in piece) return lastWords(unread.stderr)
      unread[piece.stream] += piece.text
      const lines = unread.stdout.split('\n')
      unread.stdout = lines.pop() ?? ''
      for (const line of lines) receive(line)
    }
  }

  void readUntilExit()
    .catch((error: Error) => error.message)
    .then(why => {
      onGone(why)
      engine.$close(new Error(why))
    })
  return engine
}

/** Node puts the cause of a crash among lines of source and stack. */
function lastWords(stderr: string): string {
  const lines = stderr.split('\n').filter(Boolean)
  return (lines.find(line => /^\w*Error\b/.test(line)) ?? lines.at(-1) ?? 'It was ended.').slice(0, 300)
}
