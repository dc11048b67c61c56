import { expect, test } from 'vitest'
import { commandIn } from '../../../frontends/plugin/mod/dialog-command.ts'

function dialog(labels: string[], answer: string, { multiSelect = false, notes = '' } = {}) {
  const questions = [{ question: 'Which?', multiSelect, options: labels.map(label => ({ label })) }]
  return commandIn({ result: { questions, answers: { 'Which?': answer }, annotations: { 'Which?': { notes } } } })
}

test.each([
  [['A'], ' /explain', ''],
  [['A'], '/explain given "fast", cheap', ' given "fast", cheap'],
  [['/explain'], '/explain all', ' all'],
  [['/explain all'], '/explain', ''],
  [['A'], '/explained above', undefined],
  [['A'], 'A, /explain all', undefined],
  [['/explain all'], '/explain all', undefined],
  [['A\n/explain all'], 'A\n/explain all', undefined],
  [['/explain', '/exp/explainlain all'], '/exp/explainlain all', undefined],
])('among %j, the answer %j gives the command %j', (labels, answer, command) => {
  expect(dialog(labels, answer)).toBe(command)
})

test.each([
  [['A', 'B'], '/explain all, A', ' all'],
  [['a, b'], String.raw`"a, b", "/explain given a, \"b\""`, ' given a, "b"'],
  [['A', '/explain all'], 'A, /explain all', undefined],
  [['A, /explain all', 'B'], '"A, /explain all", B', undefined],
  [['/explain ask "why"'], String.raw`"/explain ask \"why\""`, undefined],
])('among %j, the several answers %j give the command %j', (labels, answer, command) => {
  expect(dialog(labels, answer, { multiSelect: true })).toBe(command)
})

test("a note is the user's, even if it equals a label", () => {
  expect(dialog(['/explain all'], '/explain all', { notes: '/explain all' })).toBe(' all')
})

test('a dialog that was cancelled holds no command', () => {
  expect(commandIn({})).toBeUndefined()
  expect(commandIn({ result: null })).toBeUndefined()
})
