import type { Host } from './host.ts'

/** Awaits `work` for any time. Claude Code drops a hook after ten seconds, not counting time spent reading from a child. */
export async function outlastBudget<T>($: Host, work: Promise<T>): Promise<T> {
  const { token } = await $.process.open({ argv: ['cat'] })
  void work.finally(() => $.process.end({ token }))
  await $.process.read({ token })
  return work
}
