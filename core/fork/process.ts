import { execa } from 'execa'
import { Ended } from './ending.ts'

const maxLineCharacters = 32_000_000
const maxOutputCharacters = 256_000_000
const graceMs = 1500

/**
 * A fork whose parent is killed goes on calling the model. This waits on a pipe that only we hold,
 * which closes however we end. SIGTERM comes first, because SIGKILL would orphan the fork's commands.
 */
const watchdogScript = `read -r _ && exit; kill -TERM "$1" || exit
for _ in 1 2 3 4 5 6 7 8 9 10; do sleep 0.1; kill -0 "$1" || exit; done; kill -KILL "$1"`

export type HostProcess = {
  send: (message: object) => void
  /** Its output. It ends by throwing an Ended that says why the process is gone. */
  lines: AsyncGenerator<string, never>
  /** Closes its input, so that it saves its transcript and leaves. */
  finish: () => Promise<void>
  kill: () => Promise<void>
}

export function startHost(host: string, args: string[], cwd: string, env: NodeJS.ProcessEnv): HostProcess {
  const child = execa(host, args, {
    cwd,
    env,
    extendEnv: false,
    reject: false,
    buffer: false,
    forceKillAfterDelay: graceMs,
  })
  const watchdog = execa('/bin/sh', ['-c', watchdogScript, 'dtree-watchdog', String(child.pid)], {
    detached: true,
    reject: false,
    stdout: 'ignore',
    stderr: 'ignore',
  })
  watchdog.unref()
  let errorText = ''
  child.stderr.setEncoding('utf8').on('data', text => {
    errorText = (errorText + text).slice(-2000)
  })
  child.stdin.on('error', () => {})
  // A command that outlives the host can hold its pipes open, and that must not hold us.
  child.once('exit', () => {
    setTimeout(() => {
      child.stdout.destroy()
      child.stderr.destroy()
    }, graceMs).unref()
  })
  const exited = child.finally(() => watchdog.stdin.end('\n'))

  async function* lines(): AsyncGenerator<string, never> {
    let partial = ''
    let total = 0
    for await (const chunk of chunksOf(child.stdout)) {
      total += chunk.length
      if (total > maxOutputCharacters || partial.length > maxLineCharacters) throw new Ended('flooded')
      const [first = '', ...rest] = chunk.split('\n')
      const whole = [partial + first, ...rest]
      partial = whole.pop() ?? ''
      yield* whole
    }
    const { signal, exitCode, originalMessage } = await exited
    // Claude Code catches SIGTERM and exits as a shell would report it.
    if (signal || exitCode === 143) throw new Ended('killed', signal ?? 'SIGTERM')
    throw new Ended('crashed', errorText.trim() || originalMessage || `exit code ${exitCode}`)
  }

  async function kill(): Promise<void> {
    child.kill()
    child.stdout.destroy()
    await exited
  }

  return {
    send: message => void child.stdin.write(`${JSON.stringify(message)}\n`),
    lines: lines(),
    kill,
    finish: async () => {
      const impatience = setTimeout(kill, 10 * graceMs)
      child.stdin.end()
      await exited
      clearTimeout(impatience)
    },
  }
}

/** Ends quietly when the stream is destroyed: the exit status tells why. */
async function* chunksOf(stream: NodeJS.ReadableStream): AsyncGenerator<string> {
  try {
    for await (const chunk of stream.setEncoding('utf8')) yield chunk as string
  } catch {}
}
