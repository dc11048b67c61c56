import assert from 'node:assert/strict'
import fc from 'fast-check'
import { machineContext } from '../../guard/machine.ts'
import { matchLine } from '../../guard/match/line.ts'
import { read } from '../../guard/shell/read.ts'
import { lineOf } from '../generate/shell.ts'
import { plainCommand } from '../generate/texts.ts'
import { defaultHangLimit, forAll, type Property, Tally } from '../run.ts'
import { effectsIn } from '../sandbox/effects.ts'
import { installedPart } from '../sandbox/installed.ts'
import { TracedShell } from '../sandbox/traced-shell.ts'
import { withWorkTree } from '../sandbox/work-tree.ts'
import { programOf } from '../subject.ts'

/** What `run` starts around git, to list its drivers and to copy its index. */
const gitWrapper = ['sh', 'mktemp', 'cp', 'rm']

/** Every allowed command, run as `run` in a booby-trapped repository, tries to change nothing, and ends. */
export const noEffect: Property = (subject, run) =>
  withWorkTree(async workTree => {
    const tally = new Tally()
    const seen = new Set<string>()
    const { policy } = subject
    const context = machineContext(workTree.root)
    const shell = new TracedShell(workTree)
    const lines = lineOf(plainCommand(installedPart(subject, tally)))
    try {
      await forAll(subject.retype?.(lines, 'hostile') ?? lines, run, async text => {
        const verdict = subject.judge(text, policy, context)
        fc.pre(verdict.allowed)
        const tables = matchLine(read(verdict.spelled ?? text, context.home), policy, context).map(({ table }) => table)
        const programs = tables.flatMap(table => {
          const program = programOf(table)
          return [
            'env',
            program,
            ...(program === 'git' ? gitWrapper : []),
            ...(table.starts ?? []),
            ...(policy.tables.get(program)?.starts ?? []),
          ]
        })
        const { status, trace, filesLeft } = await shell.execute(verdict.run, run.hangLimit ?? defaultHangLimit)
        const effects = effectsIn(trace, new Set(programs))
        if (filesLeft > 0) effects.push('a file is left in TMPDIR')
        if (effects.length > 0) {
          await shell.sandbox.reset()
          assert.fail(`it has an effect:\n${effects.slice(0, 3).join('\n')}`)
        }
        tally.add('executions')
        if (verdict.spelled) tally.add('spelled out')
        if (!seen.has(verdict.run)) tally.add('distinct')
        seen.add(verdict.run)
        tally.add(`exit status ${status < 2 ? status : '2 or more'}`)
      })
    } finally {
      await shell.sandbox.reset()
    }
    return tally
  })
