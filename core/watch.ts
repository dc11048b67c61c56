import { unwatchFile, watchFile } from 'node:fs'

const interval = 200

/** Calls `onChange` soon after a file is made, changed or removed. Returns the function that stops this. */
export function watchPath(path: string, onChange: () => void): () => void {
  const listener = (): void => onChange()
  watchFile(path, { interval, persistent: false }, listener)
  // watchFile takes its first look in the background, and would miss a change made before that.
  const first = setTimeout(listener, interval).unref()
  return () => {
    clearTimeout(first)
    unwatchFile(path, listener)
  }
}
