import { describe, expect, test } from 'vitest'
import type { NewEvent } from '../../../core/tree/events.ts'
import { currentRun, maxDepth, reportRun, totalUsage } from '../../../core/tree/tree.ts'
import { nextDecision, option } from '../../support/story.ts'
import { after, confirmed, explored, handed, opened, queued, reported, treeWith } from './events.ts'

const failed = (run: string): NewEvent => ({ type: 'failed', run, ending: 'stopped', message: 'Stopped.' })
const usage = { input: 1, cacheRead: 2, cacheWrite: 3, output: 4, costUsd: 0.5 }

describe('runs', () => {
  test.each([
    ['an option that is not there', [], queued('r', '1.c')],
    ['the question itself, to explore', [], queued('r', '1')],
    ['a second question that is not there', [], queued('r', '2', 'explain')],
    ['an explanation that is paid for', [], queued('r', '1', 'explain')],
    ['a branch that is under way', [queued('first', '1.a')], queued('r', '1.a')],
    ['a name that is taken', [queued('r', '1.a')], queued('r', '1.b')],
    ['a closed question', [{ type: 'closed' } as const], queued('r', '1.a')],
  ])('none is queued for %s', (_, before, event) => {
    const tree = treeWith(before)
    expect(after(tree, event)).toBe(tree)
  })

  test('a tree stops at its greatest depth', () => {
    const keys = Array.from({ length: maxDepth + 1 }, (_, depth) => `1${'.a'.repeat(depth + 1)}`)
    const tree = treeWith(...keys.map(key => explored(key, key, 'SQLite')))
    expect(Object.keys(tree.findings)).toEqual(keys.slice(0, maxDepth))
  })

  test('a stopped attempt cannot report for the next one, but its cost counts', () => {
    const retried = treeWith(queued('old', '1.a'), failed('old'), queued('new', '1.a'))
    const tree = after(retried, reported('old', 'SQLite'), { type: 'spent', run: 'old', usage })
    expect(tree.findings).toEqual({})
    expect(currentRun(tree, 'explore', '1.a')).toMatchObject({ id: 'new', state: 'queued' })
    expect(totalUsage(tree.runs)).toEqual(usage)
  })

  test('a result of another kind changes nothing', () => {
    const tree = treeWith(queued('r', '1.a', 'analyse'))
    expect(after(tree, reported('r', 'SQLite'), { type: 'gated', run: 'r', isDecision: true })).toBe(tree)
  })

  test('an analysis cannot rename its option', () => {
    const analysed = { type: 'analysed', run: 'r', option: option('MySQL') } as NewEvent
    const tree = treeWith(queued('r', '1.b', 'analyse'), analysed)
    expect(tree.choices[1]?.options[1]).toMatchObject({ label: 'Postgres', meaning: 'Meaning of MySQL' })
  })

  test('a failed attempt keeps the report before it', () => {
    const tree = treeWith(explored('good', '1.a', 'SQLite'), queued('bad', '1.a'), failed('bad'))
    expect(reportRun(tree, '1.a')?.id).toBe('good')
    expect(tree.choices['1.a']?.question).toBe(nextDecision.question)
  })

  test('a new report ends and drops all that lay below the old one, and nothing beside it', () => {
    const deep = treeWith(
      explored('a', '1.a', 'SQLite'),
      explored('aa', '1.a.a', 'WAL'),
      explored('b', '1.b', 'Postgres'),
      queued('ab', '1.a.b'),
    )
    const tree = after(deep, explored('again', '1.a', 'SQLite'), reported('ab', 'Rollback'))
    expect(Object.keys(tree.findings).sort()).toEqual(['1.a', '1.b'])
    expect(currentRun(tree, 'explore', '1.a.a')).toBeUndefined()
    expect(tree.runs.find(({ id }) => id === 'ab')?.state).toBe('failed')
  })
})

describe('answers', () => {
  test('delivery closes the question and ends its forks', () => {
    const tree = treeWith(queued('r', '1.b'), confirmed('x'), handed('x', 'claimed', 'delivered'))
    expect(tree.closed?.reply).toBe('SQLite')
    expect(tree.runs[1]?.failure?.ending).toBe('closed')
  })

  test.each([
    [['delivered'], 'waiting'],
    [['claimed', 'withdrawn'], 'claimed'],
    [['withdrawn', 'claimed', 'delivered'], 'withdrawn'],
    [['copied', 'claimed'], 'copied'],
    [['claimed', 'failed', 'delivered'], 'failed'],
  ])('after %j it is %s', (states, state) => {
    expect(treeWith(confirmed('x'), handed('x', ...states)).answer?.state).toBe(state)
  })

  test('a second answer is dropped while the first is on its way, and taken once that has failed', () => {
    const tree = treeWith(confirmed('x'), confirmed('y'), handed('y', 'claimed'))
    expect(tree.answer).toMatchObject({ id: 'x', state: 'waiting' })
    expect(after(tree, handed('x', 'failed'), confirmed('z')).answer?.id).toBe('z')
  })

  test('closing fails a waiting answer, and takes no other', () => {
    const tree = treeWith(confirmed('x'), { type: 'closed' }, handed('x', 'claimed'), confirmed('y'))
    expect(tree.answer).toMatchObject({ id: 'x', state: 'failed' })
  })

  test('the reply may be learnt after the closing, but only once', () => {
    const closings = [undefined, 'first', 'second'].map(reply => ({ type: 'closed' as const, reply }))
    expect(after(opened(), closings).closed?.reply).toBe('first')
  })

  test('reopening forgets the answer and keeps the reports', () => {
    const sent = treeWith(explored('a', '1.a', 'SQLite'), confirmed('x'), handed('x', 'claimed', 'delivered'))
    const { answer, closed, findings } = after(sent, { type: 'reopened' })
    expect([answer, closed, findings]).toEqual([undefined, undefined, sent.findings])
  })
})
