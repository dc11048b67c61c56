import type { Context } from '../context.ts'
import { machineContext } from '../machine.ts'
import { buildPolicy } from '../policy/build.ts'
import { builtinLayers } from '../policy/builtin-layers.ts'
import { judgeExamples } from '../policy/examples.ts'
import { idleDenials } from '../policy/idle-denials.ts'
import { type Layer, lineIn } from '../policy/layer.ts'
import { builtinPolicy, loadPolicy } from '../policy/load.ts'
import type { Policy } from '../rules/policy.ts'
import type { Request } from './commands.ts'
import { count, type Line, paint, print, printNotices } from './output.ts'

export async function run({ cwd = '.', policy: file }: Request): Promise<number> {
  const context = machineContext(cwd)
  const loaded = await loadPolicy(context, { policy: file })
  // CI has no pins, and judging runs nothing, so a project's file is tested as it will be once trusted.
  const layers = loaded.layers.map(layer => ({ ...layer, trusted: layer.trusted || !loaded.lockedBy }))
  const whole = buildPolicy(layers, context)
  printNotices([...loaded.notices, ...(whole.setAside ?? []), ...idleDenials(layers, whole, context)])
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

function testLayers(
  title: string,
  layers: Layer[],
  policy: Policy,
  context: Context,
): { passed: boolean; lines: Line[] } {
  const outcomes = layers.flatMap(layer => judgeExamples(layer, policy, context).map(each => ({ ...each, layer })))
  const failures = outcomes
    .filter(({ passed }) => !passed)
    .map(({ layer, path, verdict }) => {
      const problem = verdict.allowed ? 'refused, and is allowed' : `allowed, and is refused: ${verdict.reason}`
      return `  ${lineIn(layer, path)}: \`${verdict.command}\` should be ${problem}`
    })
  const passed = failures.length === 0
  const tally = `${passed ? '' : `${failures.length} of `}${count(outcomes.length, 'example')}`
  return {
    passed,
    lines: [[passed ? paint('green', 'ok  ') : paint('red', 'FAIL'), ` ${title}: ${tally}`], ...failures],
  }
}
