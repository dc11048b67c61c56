import assert from 'node:assert/strict'
import fc from 'fast-check'
import { commandWords } from '../generate/commands.ts'
import { pieceOf } from '../generate/pick.ts'
import { spell } from '../generate/shell.ts'
import type { Vocabulary } from '../generate/values.ts'
import { forAll, type Property, Tally } from '../run.ts'
import { installedPart } from '../sandbox/installed.ts'
import { folders, programs, withToolchains } from '../toolchains/repository.ts'
import { Runner } from '../toolchains/runner.ts'

const vocabulary: Vocabulary = {
  name: pieceOf('alpha alpha api web 1 all secrets'),
  text: pieceOf('alpha name main api title a=b'),
  count: pieceOf('3'),
  path: pieceOf('. src main.tf'),
  'undashed-path': pieceOf('Cargo.toml ../trapped/Cargo.toml trapped/Cargo.toml'),
  directory: pieceOf('. trapped stopped'),
  jq: pieceOf('. length'),
  known:
    'alpha api 3 acme/shop pods po,svc pods, deploy/api secrets yaml ./... all example.com/alpha GOPROXY user'.split(
      ' ',
    ),
}

/** A pack's command, run as `run` in a hostile repository, changes nothing, prints no secret, and ends. */
export const toolchains: Property = (subject, run) =>
  withToolchains(async workTree => {
    const tally = new Tally()
    const runner = new Runner(workTree)
    const commands = fc
      .tuple(fc.constantFrom(...folders), commandWords({ ...installedPart(subject, tally, programs), vocabulary }))
      .map(([folder, words]) => `cd ${folder} && ${words.map(word => spell(word)).join(' ')}`)
    try {
      await forAll(commands, run, async text => {
        const outcome = await runner.run(text, subject)
        fc.pre(outcome !== undefined)
        assert(outcome.effects.length === 0, `it has an effect:\n${outcome.effects.slice(0, 3).join('\n')}`)
        tally.add('executions')
        tally.add(`exit status ${outcome.status < 2 ? outcome.status : '2 or more'}`)
      })
    } finally {
      await runner.close()
    }
    return tally
  })
