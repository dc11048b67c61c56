/** One measurement. Above `atMost`, the benchmark fails. */
export type Figure = { name: string; value: number; unit: string; atMost?: number }

export type Options = {
  /** A tenth of the repetitions, for a first look. */
  quick?: boolean
  /** A JSON-lines file of `{"command"}` rows, in place of the built-in reads. */
  commands?: string
}

export type Section = (options: Options) => AsyncIterable<Figure>

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN
}

/** In milliseconds. The CPU time is this process's own, and suffers less from a busy machine. */
export function time(work: () => void): { wall: number; cpu: number } {
  const cpuBefore = process.cpuUsage()
  const start = performance.now()
  work()
  const wall = performance.now() - start
  const { user, system } = process.cpuUsage(cpuBefore)
  return { wall, cpu: (user + system) / 1000 }
}
