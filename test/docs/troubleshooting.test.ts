import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { Ended, type Ending } from '../../core/ending.ts'

test('the troubleshooting page has a row for each ending, with the start of its message', () => {
  const [table = ''] = readFileSync('core/ending.ts', 'utf8').split('\n}')
  const endings = [...table.matchAll(/^ {2}'?([a-z-]+)'?:/gm)].map(([, name]) => name)
  const [, section = ''] = readFileSync('docs/troubleshooting.md', 'utf8').split('## How a fork can end')
  const rows = [...section.matchAll(/^\| `([a-z-]+)` +\| (.+?) +\|/gm)]
  expect(rows.map(([, name]) => name)).toEqual(endings)
  for (const [, name, start = ''] of rows) expect(new Ended(name as Ending).message.slice(0, start.length)).toBe(start)
})
