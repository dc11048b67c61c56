import { expect, test } from 'vitest'
import { choiceFromQuestion, withExplanation, withOwnOption } from '../../../core/tree/choices.ts'
import type { Explanation } from '../../../core/tree/events.ts'
import { decision, option } from '../../support/story.ts'
import { ask } from './events.ts'

const asked = choiceFromQuestion(ask('Database?', ['Postgres (Recommended)', 'sqlite.']))
const explanation = (more = {}) => ({ ...decision, ...more }) as Explanation

test('an explanation adds to the options that were asked, and moves or renames none', () => {
  const choice = withExplanation(asked, explanation({ options: [option('MySQL'), ...decision.options] }))
  expect(choice).toMatchObject({
    question: 'Database?',
    context: decision.context,
    options: [
      { label: 'Postgres (Recommended)', meaning: 'About Postgres (Recommended)', leadsTo: 'Sequel of Postgres' },
      { label: 'sqlite.', meaning: 'About sqlite.', leadsTo: 'Sequel of SQLite' },
    ],
    recommendation: { label: 'sqlite.' },
  })
})

test("Claude's own tag stands where the explanation recommends nothing", () => {
  const choice = withExplanation(asked, explanation({ recommendation: null }))
  expect(choice.recommendation?.label).toBe('Postgres (Recommended)')
})

test('a recommendation may name a letter, but a label comes first', () => {
  const recommended = (labels: string[]) =>
    withExplanation(
      undefined,
      explanation({ options: labels.map(label => option(label)), recommendation: { label: 'C', why: '' } }),
    ).recommendation?.label
  expect(recommended(['Go', 'Zig', 'Rust'])).toBe('Rust')
  expect(recommended(['C', 'Zig', 'Rust'])).toBe('C')
})

test('an own answer is added once, and never as a ninth option', () => {
  expect(withOwnOption(asked, ' SQLite')).toBe(asked)
  const full = [...'123456789'].reduce(withOwnOption, asked)
  expect(full.options.slice(2)).toEqual([...'123456'].map(label => ({ label, own: true })))
})
