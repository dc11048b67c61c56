import { readFileSync } from 'node:fs'

/** Where there is a /proc, the start time tells a process from a later one with the same id. */
function nameOf(pid: number): string | undefined {
  try {
    process.kill(pid, 0)
    if (process.platform !== 'linux') return String(pid)
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8')
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
    return state === 'Z' ? undefined : `${pid}:${fields[18]}`
  } catch {
    return undefined
  }
}

export const thisProcess = nameOf(process.pid) ?? String(process.pid)

export function isAlive(owner: string): boolean {
  const pid = Number.parseInt(owner, 10)
  return owner === thisProcess || (pid > 0 && nameOf(pid) === owner)
}
