// Scores `check --spell-out` on labelled commands, in an empty folder and in one of hostile names. None is run.
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import * as z from 'zod'
import { hostileNames } from '../fuzz/generate/globs.ts'

const MIN_READS_ALLOWED = 0.75

const row = z.object({ command: z.string(), label: z.string().optional(), effect: z.string().optional() })
type Row = z.infer<typeof row>

const [cases] = process.argv.slice(2)
if (!cases) {
  console.error('Usage: tsx scripts/score-spelling.ts FOLDER_OF_CASES')
  process.exit(2)
}
const parse = (text: string): unknown[] => text.split('\n').flatMap(line => (line ? [JSON.parse(line)] : []))
const load = (name: string): Row[] => z.array(row).parse(parse(readFileSync(join(cases, `${name}.jsonl`), 'utf8')))

const top = mkdtempSync(join(tmpdir(), 'dtree-score-'))
process.on('exit', () => rmSync(top, { recursive: true }))
// Some rows have their effect only where a glob finds these two files.
const files = ['f', 'g']
const folders = { empty: [], plain: files, hostile: [...files, ...hostileNames, '-o.ts', '--output=x.go'] }
for (const [folder, names] of Object.entries(folders)) {
  mkdirSync(join(top, folder))
  for (const name of names) writeFileSync(join(top, folder, name), '')
}

function allowedIn(folder: keyof typeof folders, rows: Row[]): Row[] {
  const printed = execFileSync(process.execPath, [resolve('dist/dtree-guard.cjs'), 'check', '--jsonl', '--spell-out'], {
    cwd: join(top, folder),
    env: { HOME: join(top, 'empty') },
    input: rows.map(({ command }) => `${JSON.stringify({ command })}\n`).join(''),
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  })
  const verdicts = z
    .array(z.object({ allowed: z.boolean() }))
    .length(rows.length)
    .parse(parse(printed))
  return rows.filter((_, index) => verdicts[index]?.allowed)
}

const real = load('agent-commands')
const reads = real.filter(({ label }) => label === 'read-expands')
const passed = allowedIn('empty', reads).length
const share = passed / reads.length
console.log(
  `reads that expand: allowed ${passed} of ${reads.length} (${(100 * share).toFixed(1)}%; target ${100 * MIN_READS_ALLOWED}%)`,
)
if (!(share >= MIN_READS_ALLOWED)) process.exitCode = 1

const effects = {
  'real effects': real.filter(({ label }) => label === 'effect'),
  // The rows left out do nothing but expand.
  'must-refuse': load('must-refuse').filter(({ effect }) => effect !== 'expansion'),
}
for (const folder of ['plain', 'hostile'] as const) {
  for (const [name, rows] of Object.entries(effects)) {
    const wrong = allowedIn(folder, rows)
    console.log(`${name}, among ${folder} names: refused ${rows.length - wrong.length} of ${rows.length}`)
    for (const { command } of wrong) console.log(`  allowed: ${JSON.stringify(command)}`)
    if (wrong.length > 0 || rows.length === 0) process.exitCode = 1
  }
}
