import { tracedCalls } from './effects.ts'
import { Sandbox, scratch } from './sandbox.ts'
import type { WorkTree } from './work-tree.ts'

/** A file, because a pipe would wake this process for each call. */
const log = '/dev/shm/trace'
const strace = [
  // In the C locale a program opens a dozen fewer files, and each open is a stop in strace.
  ['env', 'LANG=C', 'strace', '-f', '-qq', '-y', '--seccomp-bpf', '-A', '-o', log],
  // With any status filter, strace prints each call whole, on one line.
  ['-e', 'status=!detached', '-e', 'signal=none', '-e', `trace=${tracedCalls}`],
].flat()

// Descriptor 3 keeps the case going until whatever the command left in the background has ended too.
const driver = String.raw`
  shopt -s nullglob dotglob
  while IFS= read -r -d '' text; do
    : >${log}
    status=$( (eval "$text") 3>&1 </dev/null >/dev/null 2>&1; echo $?)
    left=(${scratch}/*)
    IFS= read -r -d '' trace <${log}
    printf '%s\0%s\0%s\0end\0' "$status" "${'${#left[@]}'}" "$trace" >&2
  done`

export type Execution = { status: number; trace: string; filesLeft: number }

/** One bash under strace, in the sandbox. */
export class TracedShell {
  readonly sandbox: Sandbox

  constructor(workTree: WorkTree) {
    this.sandbox = new Sandbox(workTree, [...strace, 'bash', '--norc', '-c', driver])
  }

  async execute(text: string, hangLimit: number): Promise<Execution> {
    const reply = await this.sandbox.ask([text], /\0end\0$/, hangLimit)
    const [status, filesLeft, lines = ''] = reply.split('\0')
    // The first call is the driver's own, which emptied the log.
    const [first, ...calls] = lines.split('\n')
    if (!first?.includes(log)) throw new Error(`strace did not trace the command: ${reply.slice(0, 500)}`)
    return { status: Number(status), trace: calls.join('\n'), filesLeft: Number(filesLeft) }
  }
}
