import type { Context } from '../../context.ts'
import { judge } from '../../judge.ts'
import { machineContext } from '../../machine.ts'
import { buildPolicy } from '../../policy/build.ts'
import { builtinLayers } from '../../policy/builtin-layers.ts'
import { type Layer, lineIn } from '../../policy/layer.ts'
import { builtinPolicy, loadPolicy } from '../../policy/load.ts'
import type { KeyPath } from '../../policy/toml/key-path.ts'
import { uselessDenials } from '../../policy/useless-denials.ts'
import type { Policy } from '../../rules/policy.ts'
import type { Request } from '../commands.ts'
import { count, type Line, paint, print, printNotices } from '../output.ts'

type Example = { layer: Layer; path: KeyPath; command: string; expected: 'allow' | 'refuse' }
type Result = { passed: boolean; lines: Line[] }

export async function test({ cwd = '.', policy: file }: Request): Promise<number> {
  const context = machineContext(cwd)
  const loaded = await loadPolicy(context, { policy: file })
  // CI has no pins, and judging runs nothing, so a project's file is tested as it will be once trusted.
  const layers = loaded.layers.map(layer => ({ ...layer, trusted: layer.trusted || !loaded.lockedBy }))
  const whole = buildPolicy(layers, context)
  printNotices([...loaded.notices, ...(whole.setAside ?? []), ...uselessDenials(layers, whole, context)])
  // A layer is judged without those above it: a team that denies ps has not broken the built-in examples of ps.
  const results = [
    testLayers('built-in', builtinLayers, builtinPolicy(), { ...context, cwd: '/project', readLink: () => undefined }),
    ...layers.map((layer, index) => {
      const policy = buildPolicy(layers.slice(0, index + 1), context)
      return testLayers(`${layer.origin} ${layer.source}`, [layer], policy, { ...context, cwd: layer.root })
    }),
  ]
  print(results.flatMap(({ lines }) => lines))
  return results.every(({ passed }) => passed) ? 0 : 1
}

/** Judges every example in the layers' tables and sets. Nothing is run. */
function testLayers(title: string, layers: Layer[], policy: Policy, context: Context): Result {
  const examples = layers.flatMap(layer => [...examplesIn(layer)])
  const failures = examples.flatMap(({ layer, path, command, expected }) => {
    const verdict = judge(command, policy, context)
    if (verdict.allowed === (expected === 'allow')) return []
    const problem = verdict.allowed ? 'refused, and is allowed' : `allowed, and is refused: ${verdict.reason}`
    return `  ${lineIn(layer, path)}: \`${command}\` should be ${problem}`
  })
  const passed = failures.length === 0
  const tally = `${passed ? '' : `${failures.length} of `}${count(examples.length, 'example')}`
  return {
    passed,
    lines: [[passed ? paint('green', 'ok  ') : paint('red', 'FAIL'), ` ${title}: ${tally}`], ...failures],
  }
}

function* examplesIn(layer: Layer): Iterable<Example> {
  for (const section of ['sets', 'commands'] as const) {
    for (const [name, { examples }] of Object.entries(layer.file[section] ?? {})) {
      for (const expected of ['allow', 'refuse'] as const) {
        for (const [index, command] of (examples?.[expected] ?? []).entries()) {
          yield { layer, path: [section, name, 'examples', expected, index], command, expected }
        }
      }
    }
  }
}
