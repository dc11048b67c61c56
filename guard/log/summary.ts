import type { LogEntry } from './entry.ts'

/** A call on one line: the command for Bash, and the tool with its input for any other. */
export function showCall({ tool, input }: LogEntry): string {
  const command = (input as { command?: unknown } | null | undefined)?.command
  const detail = JSON.stringify(input) ?? '(too long to keep)'
  const text = tool === 'Bash' && typeof command === 'string' ? command : `${tool} ${detail === '{}' ? '' : detail}`
  return text.length > 200 ? `${text.slice(0, 197)}...` : text.trimEnd()
}

/** Each distinct key with how often it occurs and its latest item, most frequent first. */
export function tally<Item>(items: Item[], keyOf: (item: Item) => string): { times: number; latest: Item }[] {
  const groups = new Map<string, { times: number; latest: Item }>()
  for (const latest of items) {
    const key = keyOf(latest)
    groups.set(key, { times: (groups.get(key)?.times ?? 0) + 1, latest })
  }
  return [...groups.values()].sort((a, b) => b.times - a.times)
}
