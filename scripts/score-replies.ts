// Scores mayNeedDecision on labelled replies: JSON lines of {"text", "label": "decision" | "none"}.
import { readFileSync } from 'node:fs'
import * as z from 'zod'
import { mayNeedDecision } from '../core/index.ts'

const MIN_DECISIONS_PASSED = 0.92
const MAX_OTHERS_PASSED = 0.22

const row = z.object({ text: z.string(), label: z.enum(['decision', 'none']) })

const [path] = process.argv.slice(2)
if (!path) {
  console.error('Usage: tsx scripts/score-replies.ts REPLIES.jsonl')
  process.exit(2)
}
const lines = readFileSync(path, 'utf8').split('\n').filter(Boolean)
const rows = lines.map(line => row.parse(JSON.parse(line)))

function sharePassed(label: string, target: string): number {
  const labelled = rows.filter(each => each.label === label)
  const passed = labelled.filter(({ text }) => mayNeedDecision(text)).length
  const share = passed / labelled.length
  console.log(`${label}: passed ${passed} of ${labelled.length} (${(100 * share).toFixed(1)}%; target ${target})`)
  return share
}

const decisions = sharePassed('decision', `at least ${100 * MIN_DECISIONS_PASSED}%`)
const others = sharePassed('none', `at most ${100 * MAX_OTHERS_PASSED}%`)
process.exitCode = decisions >= MIN_DECISIONS_PASSED && others <= MAX_OTHERS_PASSED ? 0 : 1
