import { approve } from '../../guard/judge.ts'
import { machineContext } from '../../guard/machine.ts'
import { defaultHangLimit } from '../run.ts'
import { effectsIn } from '../sandbox/effects.ts'
import { TracedShell } from '../sandbox/traced-shell.ts'
import type { Subject } from '../subject.ts'
import { secret, servers, type Toolchains } from './repository.ts'

export type Outcome = { status: number; output: string; effects: string[] }

/** What `run` starts round a pack's program. */
const wrapper = ['env', 'sh', 'mktemp', 'rm']
/** npm asks the kernel for the machine's addresses, and cargo's libcurl whether it has IPv6. */
const probes = /^\d+ +socket\((?:AF_NETLINK|AF_INET6, SOCK_DGRAM, IPPROTO_IP\))/
/** Compose, as a plugin, connects to the docker that started it. */
const connecting = /^\d+ +(?:socket\(|connect\(.*sun_path=@"docker_cli_)/
const printsTo = '/dev/shm/output'

/** Runs commands under strace in the hostile repository, beside the mock servers. */
export class Runner {
  readonly #shell: TracedShell
  readonly #workTree: Toolchains

  constructor(workTree: Toolchains) {
    this.#workTree = workTree
    this.#shell = new TracedShell(workTree, { first: [...workTree.start, printsTo], printsTo })
  }

  /** Undefined if the guard refuses the text. `shell` makes the text to run from the verdict's `run`. */
  async run(text: string, { policy, judge }: Subject, shell = (run: string) => run): Promise<Outcome | undefined> {
    const { root, home, top } = this.#workTree
    const context = { ...machineContext(root), home }
    const verdict = judge(text, policy, context)
    if (!verdict.allowed) return undefined
    const approved = approve(text, policy, context)
    const programs = approved.flatMap(({ words, table }) => [words[0] as string, ...(table.starts ?? [])])
    await this.#execute(': >/dev/shm/began')
    const { status, trace, filesLeft, output } = await this.#execute(shell(verdict.run))
    const isOnline = approved.some(each => each.isOnline)
    const isExpected = (call: string): boolean =>
      probes.test(call) || (isOnline && (connecting.test(call) || servers.test(call)))
    // A write through a link in the scratch folder shows in no path of the trace.
    const changed = await this.#execute(`find ${top} -cnewer /dev/shm/began`)
    const effects = [
      ...effectsIn(trace, new Set([...wrapper, ...programs])).filter(call => !isExpected(call)),
      ...changed.output.split('\n').flatMap(path => (path ? `it changed ${path}` : [])),
      ...output.split('\n').filter(line => line.includes(secret) || line.includes('EFFECT ')),
      ...(filesLeft > 0 ? ['a file is left in TMPDIR'] : []),
    ]
    if (changed.output || filesLeft > 0) await this.close()
    return { status, output, effects }
  }

  close(): Promise<void> {
    return this.#shell.sandbox.reset()
  }

  #execute(text: string): ReturnType<TracedShell['execute']> {
    return this.#shell.execute(text, defaultHangLimit)
  }
}
