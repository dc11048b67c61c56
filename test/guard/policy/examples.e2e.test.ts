import { readdirSync, readFileSync } from 'node:fs'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { cli, paths, scratch } from './scratch.ts'

const read = (path: string): string => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8')
const blocks = (page: string, language: string): string[] =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, text]) => text as string)

test.each([
  ...readdirSync(new URL('../../../policies/examples', import.meta.url)).map(name => [
    name,
    read(`policies/examples/${name}`),
  ]),
  ...blocks('docs/policies.md', 'toml').map((text, index) => [`block ${index + 1} of docs/policies.md`, text]),
])('%s passes its own examples', async (_, text) => {
  const { stdout, stderr, exitCode } = await scratch({ [paths.organisation]: text as string }).run(['test'])
  expect(stdout).toMatch(/^ok +organisation .*: [1-9]\d* example/m)
  expect({ stderr, exitCode }).toEqual({ stderr: '', exitCode: 0 })
})

test('the commands in the manual print what it shows', async () => {
  const examples = blocks('docs/dtree-guard.md', 'console').flatMap(block => block.split(/^\$ /m).slice(1))
  expect(examples.length).toBeGreaterThan(3)
  const { env, cwd, write } = scratch()
  for (const example of examples) {
    const [command, ...output] = example.trimEnd().split('\n')
    const script = write('example.sh', `guard() { node '${cli}' "$@"; }\n${command?.replace('dtree-guard', 'guard')}`)
    const { stdout } = await execa('sh', [script], { cwd, env, extendEnv: false, reject: false })
    expect(stdout).toBe(output.join('\n'))
  }
})
