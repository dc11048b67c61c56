import { expect, test } from 'vitest'
import { bestMatch } from '../../../frontends/cli/record/search.ts'
import { treeWith } from '../../core/tree/events.ts'

test.each(['é', '한', '漢', 'x'])('the excerpt of a long text in %s shows the word that was found', letter => {
  const tree = { ...treeWith(), givens: [`${letter.repeat(200)} needle ${letter.repeat(200)}`] }
  expect(bestMatch(tree, 'Needle')).toContain(' needle ')
})
