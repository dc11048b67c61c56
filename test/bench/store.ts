import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { dtree, explainedLab, inTurns, timed } from './commands.ts'
import { type Figure, median, type Options } from './measure.ts'

const trees = 1000

/** The start is `dtree explain` on a stored explanation. Only `dtree list` reads the other trees. */
export async function* benchStore({ quick }: Options): AsyncIterable<Figure> {
  const { lab } = await explainedLab()
  try {
    await timed(lab, ['node', dtree, 'explore', 'all'])
    const crowded = join(lab.root, 'crowded')
    cpSync(lab.env.XDG_STATE_HOME ?? '', crowded, { recursive: true })
    const folder = join(crowded, 'dtree', 'trees')
    const log = readFileSync(join(folder, readdirSync(folder)[0] ?? ''))
    for (let index = 0; index < trees; index++)
      writeFileSync(join(folder, `${String(index).padStart(12, '0')}.jsonl`), log)

    const run = async (command: string, env = {}): Promise<number> =>
      (await timed(lab, ['node', dtree, command, '--json'], { env })).ms
    const env = { XDG_STATE_HOME: crowded }
    const [alone, among] = await inTurns(
      quick ? 4 : 40,
      () => run('explain'),
      () => run('explain', env),
    )
    yield { name: 'the start with no other tree', value: median(alone), unit: 'ms' }
    yield { name: 'the start with 1,000 other trees', value: median(among), unit: 'ms' }
    yield { name: '1,000 trees against none', value: median(among) / median(alone), unit: '×', atMost: 1.1 }
    yield { name: 'dtree list of them all', value: await run('list', env), unit: 'ms' }
  } finally {
    await lab.close()
  }
}
