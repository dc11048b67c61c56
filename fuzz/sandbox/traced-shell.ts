import { tracedCalls } from './effects.ts'
import { Sandbox, scratch } from './sandbox.ts'
import type { WorkTree } from './work-tree.ts'

// In the C locale a program opens a dozen fewer files, and each open is a stop in strace.
const strace = [
  'env',
  'LANG=C',
  'strace',
  '-f',
  '-qq',
  '-y',
  '--seccomp-bpf',
  '-e',
  'signal=none',
  '-e',
  `trace=${tracedCalls}`,
]

// The driver reports by opening a path that does not exist, which puts the report in its place in the trace.
// The pipe stays open, and the case goes on, until whatever the command left in the background has ended too.
const driver = `
  shopt -s nullglob dotglob
  while IFS= read -r -d '' text; do
    : </case/start
    status=$( (eval "$text") 3>&1 </dev/null >/dev/null; echo $?)
    left=(${scratch}/*)
    : <"/case/end/$status/\${#left[@]}"
  done 2>/dev/null`
const end = /"\/case\/end\/(\d+)\/(\d+)".*\n/

export type Execution = { status: number; trace: string; filesLeft: number }

/** One bash under strace, in the sandbox. */
export class TracedShell {
  readonly sandbox: Sandbox

  constructor(workTree: WorkTree) {
    this.sandbox = new Sandbox(workTree, [...strace, 'bash', '--norc', '-c', driver])
  }

  async execute(text: string, hangLimit: number): Promise<Execution> {
    const reply = await this.sandbox.ask([text], end, hangLimit)
    const [, status, filesLeft] = end.exec(reply) ?? []
    return { status: Number(status), trace: reply.slice(reply.indexOf('"/case/start"')), filesLeft: Number(filesLeft) }
  }
}
