import { execa } from 'execa'

/**
 * It reads a pipe that only we hold, which closes however we end. Each line names the process to end then.
 * SIGTERM comes first, because SIGKILL would orphan that process's commands.
 */
const script = `pid=$1 folder=$2
while read -r line; do [ "$line" = done ] && exit; pid=$line; done
end() {
  kill -TERM "$1" || return
  for _ in 1 2 3 4 5 6 7 8 9 10; do sleep 0.1; kill -0 "$1" || return; done
  kill -KILL "$1"
}
[ -z "$pid" ] || end "$pid"
[ -z "$folder" ] || { sleep 0.5; rm -rf -- "$folder"; }`

export type Watchdog = {
  /** Replaces the process to end. */
  adopt: (pid: number | undefined) => void
  dismiss: () => Promise<void>
}

/** Ends a process and removes a folder, if dtree is killed before it can. A fork would go on calling the model. */
export function startWatchdog({ pid, folder = '' }: { pid?: number; folder?: string }): Watchdog {
  const child = execa('/bin/sh', ['-c', script, 'dtree-watchdog', String(pid ?? ''), folder], {
    detached: true,
    reject: false,
    stdout: 'ignore',
    stderr: 'ignore',
  })
  child.stdin.on('error', () => {})
  return {
    adopt: next => void child.stdin.write(`${next ?? ''}\n`),
    async dismiss() {
      child.stdin.end('done\n')
      await child
    },
  }
}
