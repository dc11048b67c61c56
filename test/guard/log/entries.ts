import { readLog } from '../../../guard/log/read.ts'

export async function loggedEntries() {
  const entries = []
  for await (const entry of readLog()) entries.push(entry)
  return entries
}
