import { execa } from 'execa'

/** Waits on a pipe that only we hold, which closes however we end. Each line replaces the process to end. */
const script = `while read -r line; do [ "$line" = done ] && exit; pid=$line; done
[ -n "$pid" ] && kill -TERM "$pid" && sleep 1 && kill -0 "$pid" && sleep 1 && kill -KILL "$pid"
sleep 0.5; rm -rf -- "$1"`

export type Janitor = { adopt: (pid: number | undefined) => void; dismiss: () => Promise<void> }

/** Removes a scratch folder if this process is killed before it can do so itself. */
export function startJanitor(folder: string): Janitor {
  const child = execa('/bin/sh', ['-c', script, 'dtree-janitor', folder], {
    detached: true,
    reject: false,
    stdout: 'ignore',
    stderr: 'ignore',
  })
  child.stdin.on('error', () => {})
  return {
    adopt: pid => void child.stdin.write(`${pid ?? ''}\n`),
    async dismiss() {
      child.stdin.end('done\n')
      await child
    },
  }
}
