import assert from 'node:assert/strict'
import fc from 'fast-check'
import { commandWords } from '../generate/commands.ts'
import { operator, spell, spelling } from '../generate/shell.ts'
import { plainCommand } from '../generate/texts.ts'
import { forAll, type Property, Tally } from '../run.ts'
import { imaginedMachine } from '../subject.ts'

/** A list or pipeline is allowed only if each part is. A `cd` is left out: it changes what later paths mean. */
export const eachPartAllowed: Property = async (subject, run) => {
  const tally = new Tally()
  const allows = (text: string) => subject.judge(text, subject.policy, imaginedMachine).allowed
  const part = plainCommand({ ...subject, tables: subject.tables.filter(table => table.grammar !== 'cd') })
  await forAll(fc.array(fc.tuple(operator, part), { minLength: 2, maxLength: 4 }), run, parts => {
    const whole = allows(parts.flat().slice(1).join(''))
    assert(!whole || parts.every(([, text]) => allows(text)), 'the whole is allowed, but a part is not')
    tally.add(whole ? 'allowed' : 'refused')
  })
  return tally
}

export const quotingDoesNotMatter: Property = async (subject, run) => {
  const tally = new Tally()
  const outcome = (text: string) => {
    const verdict = subject.judge(text, subject.policy, imaginedMachine)
    return verdict.allowed ? verdict.run : 'refused'
  }
  const spellings = fc
    .tuple(commandWords(subject), fc.array(spelling, { minLength: 5, maxLength: 5 }))
    .map(([words, styles]) => ({
      plain: words.map(word => spell(word)).join(' '),
      requoted: words.map((word, at) => spell(word, styles[at % styles.length])).join(' '),
    }))
  await forAll(spellings, run, ({ plain, requoted }) => {
    const expected = outcome(plain)
    assert.equal(outcome(requoted), expected, 'the quoting changed the verdict')
    tally.add(expected === 'refused' ? 'refused' : 'allowed')
  })
  return tally
}
