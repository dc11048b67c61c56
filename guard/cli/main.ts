#!/usr/bin/env node
import { createInterface } from 'node:readline'
import { parseArgs } from 'node:util'
import { openGuard } from '../open.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { json: { type: 'boolean' }, jsonl: { type: 'boolean' }, cwd: { type: 'string' } },
})
const guard = await openGuard(values)
if (values.jsonl) {
  for await (const line of createInterface(process.stdin))
    console.log(JSON.stringify(guard.check(JSON.parse(line).command)))
} else {
  const verdict = guard.check(positionals[1] ?? '')
  console.log(JSON.stringify(verdict))
  process.exitCode = verdict.allowed ? 0 : 1
}
