import { expect, test } from 'vitest'
import { portableText, withPortablePaths } from '../../../../frontends/shared/record/paths.ts'

test.each([
  ['/srv/app', 'See /srv/app/a.ts.', 'See a.ts.'],
  ['/srv/app', 'Copy ~/srv/app/z to @/srv/app/z.', 'Copy ~/srv/app/z to @z.'],
  ['/app', 'Move the route /app/admin into /app.', 'Move the route /app/admin into /app.'],
])('in %s, "%s" reads "%s"', (root, text, portable) => {
  expect(portableText(text, root)).toBe(portable)
})

test('a cited path starts at the top of a repository that is only one folder deep', () => {
  const cited = ['/app/src/a.ts', 'src/b.ts', '.', '/application/c.ts', '../d.ts'].map(path => ({ path }))
  const portable = withPortablePaths({ directory: '/app', cited }).cited.map(({ path }) => path)
  expect(portable).toEqual(['src/a.ts', 'src/b.ts', '.', '/application/c.ts', '/d.ts'])
})
