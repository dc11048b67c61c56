import { setFlagsFromString } from 'node:v8'

/**
 * For a process that judges one command. V8 would optimise the shell parser's wasm in the background, and Node waits
 * for that at exit. Call it just before judging: after a flag changes, Node's own modules load without their code cache.
 */
export function skipWasmOptimiser(): void {
  void process.stdout
  setFlagsFromString('--liftoff-only')
  setFlagsFromString('--no-wasm-tier-up')
  setFlagsFromString('--no-wasm-dynamic-tiering')
}
