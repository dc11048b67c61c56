import { expect, test } from 'vitest'
import { PolicyError } from '../../../guard/policy/error.ts'
import { parsePolicy } from '../../../guard/policy/parse.ts'

const parse = (content: string) => parsePolicy(Buffer.from(content), 'p.toml')

test.each([
  ['faults', `[commands.a]\nswitches = [${'1,'.repeat(500_000)}]`],
  ['dotted keys', `${'a.'.repeat(500_000)}a = 1`],
  ['one string', `x = """${'a'.repeat(1_000_000)}"""\ny = "${'\\n'.repeat(10_000)}"`],
])('a megabyte of %s is a located error', (_, content) => {
  expect(() => parse(content)).toThrow(PolicyError)
})
