import { randomUUID } from 'node:crypto'
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Lab } from '../support/lab.ts'
import { dtree, explainedLab, inTurns, timed } from './commands.ts'
import { type Figure, median, type Options } from './measure.ts'

type Cost = { ms: number; megabytes: number }

/** `dtree explain` finds the latest conversation, reads its question and prints the stored explanation. */
export async function* benchTranscript({ quick }: Options): AsyncIterable<Figure> {
  const small = await labWith(20)
  const large = await labWith(200)
  try {
    const [smalls, larges] = await inTurns(
      quick ? 4 : 40,
      () => open(small),
      () => open(large),
    )
    for (const [what, field, unit] of [
      ['time', 'ms', 'ms'],
      ['peak memory', 'megabytes', 'MB'],
    ] as const) {
      const [one, other] = [median(smalls.map(cost => cost[field])), median(larges.map(cost => cost[field]))]
      yield { name: `opening 20 MB, ${what}`, value: one, unit }
      yield { name: `opening 200 MB, ${what}`, value: other, unit }
      yield { name: `200 MB against 20 MB, ${what}`, value: other / one, unit: '×', atMost: 2 }
    }
  } finally {
    await Promise.all([small.close(), large.close()])
  }
}

/** Puts that many megabytes of earlier turns before a real conversation, on its own chain. */
async function labWith(megabytes: number): Promise<Lab> {
  const { lab, session } = await explainedLab()
  const path = lab.transcript(session)
  const real = readFileSync(path, 'utf8')
  let parentUuid: string | null = null
  const line = (role: string): string => {
    const uuid = randomUUID()
    const message = { id: uuid, role, content: [{ type: 'text', text: 'Earlier words. '.repeat(200) }] }
    const record = JSON.stringify({ parentUuid, type: role, uuid, cwd: lab.project, sessionId: session, message })
    parentUuid = uuid
    return `${record}\n`
  }
  writeFileSync(path, '')
  for (let bytes = 0; bytes < megabytes * 1e6; ) {
    const turns = Array.from({ length: 100 }, () => line('user') + line('assistant')).join('')
    appendFileSync(path, turns)
    bytes += turns.length
  }
  appendFileSync(path, real.replace('"parentUuid":null', `"parentUuid":"${parentUuid}"`))
  writeFileSync(join(lab.root, 'peak.cjs'), "process.on('exit', () => console.error(process.resourceUsage().maxRSS))")
  return lab
}

async function open(lab: Lab): Promise<Cost> {
  // A process starts with the peak of the one that it was forked from, so a small shell stands between.
  const node = ['sh', '-c', '"$@" && :', 'sh', 'node', '--require', join(lab.root, 'peak.cjs')]
  const { ms, stderr } = await timed(lab, [...node, dtree, 'explain', '--json'])
  return { ms, megabytes: Number(stderr) / 1024 }
}
