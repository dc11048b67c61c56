import type { Host } from './host.ts'

/**
 * Claude Code drops a hook after ten seconds, but does not count the time that it spends reading from a child process.
 * So this reads from a silent `cat`, which is ended once `work` is done.
 */
export async function awaitPastHookTimeout<T>($: Host, work: Promise<T>): Promise<T> {
  const { token } = await $.process.open({ argv: ['cat'] })
  void work.finally(() => $.process.end({ token }))
  await $.process.read({ token })
  return work
}
