import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startLab } from './support/lab.ts'
import { files, story } from './support/story.ts'

// The quick suite's one trip through the real Claude Code.
test('an option is explored in a real fork, which reads and cannot write', async () => {
  const lab = await startLab({ script: story(), files })
  await lab.converse('go')
  const { exitCode, stdout, stderr } = await lab.run('dtree', ['explore', 'b', '--json'])
  expect(exitCode, stderr).toBe(0)
  expect(JSON.parse(stdout)).toMatchObject({
    outcome: 'Outcome of Postgres.',
    evidence: [{ verified: true }, { verified: false }],
    refused: [{ subject: 'rm src/db.ts' }],
  })
  expect(readFileSync(join(lab.project, 'src/db.ts'), 'utf8')).toBe(files['src/db.ts'])
})
