import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { type Figure, median, type Options, time } from './measure.ts'

const root = fileURLToPath(new URL('../..', import.meta.url))
const command = 'git log --oneline -5 | grep -n "fix" | head'

export async function* benchBinary({ quick }: Options): AsyncIterable<Figure> {
  execFileSync('npm', ['run', '--silent', 'build:binary'], { cwd: root })
  // A variable such as NODE_EXTRA_CA_CERTS slows Node's start down, which would flatter the ratios.
  const options = { env: { HOME: process.env.HOME }, cwd: root }
  const input = JSON.stringify({ cwd: root, tool_name: 'Bash', tool_input: { command } })
  const start = (expected: string, program: string, ...args: string[]): number =>
    time(() => {
      const output = execFileSync(program, args, { ...options, ...(args.includes('hook') && { input }) })
      if (!output.includes(expected)) throw new Error(`${program} printed ${output}`)
    }).wall
  const binary = `${root}dist/bin/dtree-guard`
  const rounds = Array.from({ length: quick ? 10 : 100 }, () => ({
    bare: start('', process.execPath, '-e', '0'),
    check: start('allowed', binary, 'check', command),
    hook: start('"allow"', binary, 'hook', '--defer'),
    underNode: start('"allow"', process.execPath, 'dist/dtree-guard.cjs', 'hook', '--defer'),
  }))
  const bare = median(rounds.map(each => each.bare))
  const ratio = (key: keyof (typeof rounds)[number]): number => median(rounds.map(each => each[key])) / bare
  yield { name: 'node -e 0, median', value: bare, unit: 'ms' }
  yield { name: "the single file's cold check against node -e 0", value: ratio('check'), unit: '×', atMost: 1 }
  yield { name: 'its hook --defer against node -e 0', value: ratio('hook'), unit: '×' }
  yield { name: 'hook --defer under Node against node -e 0', value: ratio('underNode'), unit: '×' }
}
