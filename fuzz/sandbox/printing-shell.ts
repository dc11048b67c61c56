import { Sandbox } from './sandbox.ts'
import type { WorkTree } from './work-tree.ts'

const driver = String.raw`
  while IFS= read -r -d '' text; do
    (eval "$text") </dev/null 2>&1 | head -c 4000000 | tr -d '\0' >&2
    printf '\0end\0' >&2
  done`

/** One bash in the sandbox, which gives back all that a command prints. */
export class PrintingShell {
  readonly sandbox: Sandbox

  constructor(workTree: WorkTree) {
    this.sandbox = new Sandbox(workTree, ['bash', '--norc', '-c', driver])
  }

  async print(text: string, hangLimit: number): Promise<string> {
    return (await this.sandbox.ask([text], /\0end\0$/, hangLimit)).replace(/\0end\0$/, '')
  }
}
