import { setFlagsFromString } from 'node:v8'

/**
 * For a process that judges one command. V8 would optimise the shell parser's wasm in the background, and Node waits
 * for that at exit. Call it just before judging: once a flag has changed, Node's modules load without their code cache.
 */
export function skipWasmOptimiser(): void {
  setFlagsFromString('--liftoff-only --no-wasm-tier-up --no-wasm-dynamic-tiering --wasm-lazy-validation')
}
