import assert from 'node:assert/strict'
import fc from 'fast-check'
import { stringify } from 'smol-toml'
import { builtinLayers } from '../../guard/policy/builtin-layers.ts'
import { PolicyError } from '../../guard/policy/error.ts'
import { parseLayer } from '../../guard/policy/parse.ts'
import { damaged, reshaped } from '../generate/bytes.ts'
import { denials, drawn, fileAbout, widenings } from '../generate/layers.ts'
import { pieceOf } from '../generate/pick.ts'
import { forAll, type Property, Tally } from '../run.ts'
import { imaginedMachine } from '../subject.ts'
import { withinHangLimit } from './total.ts'

const piece = fc.oneof(
  fc.constantFrom(...'\n\r\0\ufeff []{}"\'=.,#\\*~/'),
  pieceOf(`""" ''' [[ ]] a. {a= __proto__ constructor [commands.a] [deny] include=["a"] 1e999 nan 2020-01-01 \\ud800`),
)
const tables = builtinLayers.flatMap(({ file }) => Object.values(file.commands ?? {}))
const file = fc.oneof(
  fc.constantFrom(...tables).map(table => ({ commands: { tool: table } })),
  drawn([...denials, ...widenings]).map(rule => fileAbout(['ls', 'sub', '-x', '~/a/**'], rule)),
)
const other = fc.oneof(piece, fc.integer(), fc.boolean(), fc.array(piece), fc.dictionary(piece, piece))
const documents = fc.oneof(file, reshaped(file, other)).map(each => stringify(each))

/** For any bytes, the policy loader gives a policy, or an error that names a line of the file. */
export const policyBytes: Property = async (subject, run) => {
  const tally = new Tally()
  await forAll(damaged(documents, piece), run, bytes => {
    try {
      const load = () => subject.buildPolicy([{ ...parseLayer(bytes, 'team.toml'), trusted: true }], imaginedMachine)
      withinHangLimit(load, run.hangLimit)
      tally.add('policies')
    } catch (error) {
      if (!(error instanceof PolicyError)) throw error
      const lines = bytes.toString('latin1').split('\n').length
      assert(
        error.source === 'team.toml' && error.line >= 1 && error.line <= lines,
        `not in the file: ${error.message}`,
      )
      tally.add('located errors')
    }
  })
  return tally
}
