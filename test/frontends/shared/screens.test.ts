import { expect, test } from 'vitest'
import { parseSlash } from '../../../frontends/plugin/slash.ts'
import { buttonsOf } from '../../../frontends/shared/view/blocks.ts'
import { plainText } from '../../../frontends/shared/view/plain.ts'
import { answerStatus } from '../../../frontends/shared/view/review.ts'
import { confirmed, handed, treeWith } from '../../core/tree/events.ts'
import { decision, judged, nextDecision, option } from '../../support/story.ts'
import { open, pageOf } from '../tui/harness.ts'
import { openDesk } from './desk.ts'

const fitOnly = (label: string) => ({ fit: judged(label).fit })
const kinds = desk => desk.started.map(({ run }) => `${run.kind} ${run.key}`)
const labelOn = (desk, key: string) => buttonsOf(desk.view()).find(button => button.key === key)?.label
const offer = (label: string) => ({ label, description: '' })
const questions = ['One', 'Two', 'Three'].map(header => ({
  question: `${header}?`,
  header,
  multiSelect: header === 'Two',
  options: ['SQLite (Recommended)', 'Postgres', 'Files'].map(offer),
}))

test('five options with long texts and a conclusion fit 80x24, with code drawn and labels cut in the middle', async () => {
  const long = 'with `a.flag` and many more words than any line could hold, '.repeat(5)
  const labels = ['SQLite', 'Postgres', `Start ${'middle '.repeat(20)}end`, 'Redis', 'Files']
  const wordy = { ...decision, context: long, options: labels.map(label => option(label, { meaning: long })) }
  const reportOn = () => ({ fit: { level: 'workable', why: long } })
  await using desk = await openDesk({ explained: { decision: wordy }, reportOn })
  await desk.keys('a z')
  using app = open(desk.view(78, 21), { columns: 80, rows: 24 })
  const screen = await app.show()
  expect(screen).toMatch(/Which database\?.*Start.*….*end.*e: Files.*Conclusion: B Postgres/s)
  expect(screen).not.toMatch(/[`▐]/)
  expect(pageOf(screen).filter(row => /^ +~ workable: with a\.flag/.test(row))).toHaveLength(5)
  expect(screen.match(/to undo|recommended/g)).toHaveLength(6)
})

test('a blocked option loses its star with no model call, and an answer with it is warned of', async () => {
  await using desk = await openDesk({ reportOn: fitOnly })
  await desk.keys('a x')
  expect(desk.screen()).toMatch(/☆ star lost.*✗ blocked.*lost its star, as it is blocked: Fit of SQLite/s)
  expect(desk.screen()).not.toContain('★')
  expect(kinds(desk)).toEqual(['explain 1', 'explore 1.a'])
  await desk.keys('z y')
  expect(desk.screen()).toContain('! A SQLite is blocked. The conclusion is B Postgres.')
  expect(desk.sent).toEqual([])
})

test('a conclusion is paid for once, until what it rests on changes', async () => {
  await using desk = await openDesk()
  await desk.keys('z r r r')
  expect(kinds(desk).filter(kind => kind.startsWith('conclude'))).toHaveLength(1)
  expect(desk.screen()).toMatch(/Claude first said A SQLite.*Would change if.*Replicas of Postgres/s)
  await desk.act({ type: 'given', text: 'two replicas' })
  expect(desk.screen()).toContain('Out of date: what matters has changed')
  expect(labelOn(desk, 'r')).toBe('Conclude again')
  await desk.keys('r u')
  expect(desk.screen()).not.toContain('Out of date')
  expect(desk.screen()).toContain('made without what matters')
  desk.editCitedFile()
  expect(desk.screen()).toContain('Out of date: a cited file has changed')
})

test('of three questions, each is explained when it comes on screen, and "recommended" shows once', async () => {
  await using desk = await openDesk({ asking: { questions } })
  expect(desk.screen().match(/recommended/gi)).toHaveLength(1)
  expect(kinds(desk)).toEqual(['explain 1'])
  await desk.keys('3 1 3')
  expect(kinds(desk)).toEqual(['explain 1', 'explain 3'])
})

test('a picked set is explored as one, and its fork is told the picks in the other decisions', async () => {
  await using desk = await openDesk({ asking: { questions } })
  await desk.keys('b 2 a c')
  expect(labelOn(desk, '&')).toBe('Explore A+C')
  await desk.keys('&')
  expect(desk.started.at(-1).run).toMatchObject({ kind: 'explore', picks: ['1.b'] })
  await desk.keys('3 a y')
  expect(desk.screen()).toMatch(/→ SQLite \(Recommended\), Files\s+A read-only rehearsal/)
})

test('several decisions in prose get one answer, and none while one is open', async () => {
  await using desk = await openDesk({ explained: { decision, more: [nextDecision] } })
  await desk.keys('b y y')
  expect(desk.screen()).toContain('Every question needs an answer')
  await desk.keys('2 a y y')
  expect(desk.sent).toEqual(['Which database?\n→ Postgres\n\nWhich journal mode?\n→ WAL'])
})

test('every key that is offered does something', async () => {
  const paths = ['', 'a', 'a x', 'a x x', 'a x x l', 'z', 'z r', 'z v', 'z m', 'a x x a x x', 'b n']
  for (const path of paths) {
    await using first = await openDesk()
    await first.keys(path)
    for (const { key } of first.view().toolbar.filter(({ key }) => key !== 'k' && key !== '.')) {
      await using desk = await openDesk()
      await desk.keys(path)
      const before = desk.view()
      await desk.keys(key)
      expect(desk.view(), `${path}, then ${key}`).not.toEqual(before)
      expect(desk.screen(), `${path}, then ${key}`).not.toMatch(/ first[.,]|needs a/)
    }
  }
})

test('/explain given, ask and conclude', async () => {
  await using desk = await openDesk()
  const slash = async (args: string) => {
    await parseSlash(args)?.run(desk)
    await desk.finish()
    return desk.screen()
  }
  expect(await slash('ask why?')).toContain('A follow-up needs an explored option')
  expect(await slash('given two replicas')).toContain('two replicas')
  await desk.keys('b x')
  expect(await slash('ask Is it fast?')).toMatch(/> Is it fast\?\s+Only the driver line changes/)
  expect(await slash('conclude')).toContain('Conclusion: B Postgres')
})

test('the record can be saved from the screen on which the answer was confirmed', async () => {
  await using desk = await openDesk()
  await desk.keys('z b y')
  expect([labelOn(desk, 'y'), labelOn(desk, '.')]).toEqual(['Confirm', undefined])
  await desk.keys('y')
  expect(desk.screen()).toContain('Your answer, as Claude will get it')
  expect(labelOn(desk, '.')).toBe('Save record')
})

test('an answer that has gone is named by its picks, without the findings that went with it', () => {
  const text = 'SQLite\n\nA read-only rehearsal found this.'
  const status = (...events) => plainText(answerStatus(treeWith(confirmed('x', text), ...events)))
  const pasted = (reply: string) => status(handed('x', 'copied'), { type: 'closed', reply })
  expect(status(handed('x', 'claimed', 'delivered'))).toBe('✓ Sent to Claude: SQLite')
  expect(pasted(text)).toBe('This question is closed. You said: SQLite')
  expect(pasted('Postgres,\nafter all')).toBe('This question is closed. You said: Postgres, after all')
})
