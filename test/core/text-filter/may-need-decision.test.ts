import { expect, test } from 'vitest'
import { mayNeedDecision } from '../../../core/index.ts'

const REPORT = 'The parser now handles every case in the table.\n'.repeat(40)

test.each([
  'Should the cache live in memory or on disk?',
  '**Keep the old flag?**',
  'Which store suits you?\n\n1. SQLite, one file\n2. Postgres, a server',
  `${REPORT}Rename it too?`,
  'Run this one?\n```sh\nmake clean\n```',
  'Did you mean https://example.com/docs?',
  '```\nAn unclosed fence. Keep it?',
  'A) Patch the caller\nB) Patch the library',
  '### Option 1: queue\nSimple.\n### Option 2: stream\nFast.',
  'I see two options:\n- retry\n- fail at once',
  'Let me know which name to use.',
  'The migration is written. Say the word and I’ll run it.',
  'Dropping the column is your call.',
  'Please confirm the region.',
  'Send the stack trace and I will trace it.',
  'どの方式にしますか？',
  'この方針で進めてよいか確認してください。',
  '请选择一个方案。',
  '어느 쪽으로 할지 알려주세요.',
  '¿Uso Redis o la base de datos',
  'Dime cuál de los dos usamos.',
  'On garde le cache ?',
  'Sag mir, welche Variante passt.',
  'Дайте знать, какой путь лучше.',
  'هل نتابع؟',
])('passes %j', reply => {
  expect(mayNeedDecision(reply)).toBe(true)
})

test.each([
  '',
  'Done. All 12 tests pass.',
  'I did three things:\n1. Read the log\n2. Fixed the loop\n3. Added a test',
  'Added:\n```ts\n// why? let me know\nconst a = b ? c : d\n```',
  'Added:\n````md\n```\nWhich one?\n```\n````',
  'Added:\r\n~~~\r\nContinue?\r\n~~~\r\n',
  'The pattern is now `colou?r? `.',
  'It uses user?.name ?? fallback, as in a ? b : c.',
  'See https://example.com/search?q=1 for the results.',
  'The dialog now says "Are you sure?" first.',
  'The button reads “Let me know” now.',
  'Fixed. If you want, I can tidy the imports as well.',
  `Why did it fail? A typo.\n${REPORT}`,
  '修正が完了しました。',
])('drops %j', reply => {
  expect(mayNeedDecision(reply)).toBe(false)
})
