import { relative } from 'node:path'
import { type Call, currentRun, type Finding, type Key, optionAt, reportRun } from '../../../core/session.ts'
import { type Block, button, buttons, gap, led, oneLine, present, span, text } from './blocks.ts'
import { progress } from './progress.ts'
import type { ViewState } from './state.ts'
import { callSummary, elapsed, plural, reversibility, usageSummary } from './words.ts'

export function section(title: string, blocks: Block[]): Block[] {
  return blocks.length === 0 ? [] : [text(title, 'strong'), ...blocks]
}

export const bullets = (items: string[]): Block[] => items.map(item => led(span('• ', 'dim'), span(item)))

/** One option's branch: its progress, or what its fork found. */
export function reportBlocks(state: ViewState, key: Key): Block[] {
  const { tree } = state
  const finding = tree.findings[key]
  const run = currentRun(tree, 'explore', key)
  const underWay = progress(state, run, { type: 'explore', key, again: true })
  if (!finding) {
    const meaning = optionAt(tree, key)?.meaning
    return present(meaning && text(meaning), ...underWay, !run && text('This option has not been explored.', 'dim'))
  }
  const made = reportRun(tree, key)
  const refused = made?.calls.filter(call => call.refusal) ?? []
  const cost =
    made && present(plural(made.calls.length, 'call'), elapsed(made, state.now), made.usage && usageSummary(made.usage))
  return present(
    ...underWay,
    ...staleBlocks(state, key, underWay.length === 0),
    ...finding.notes.map(note => led(span('! ', 'warn'), span(note, 'warn'))),
    ...findingBlocks(finding),
    ...section(
      'Refused by the guard or Claude Code',
      refused.map(call => callBlock(call, tree.cwd)),
    ),
    cost && text(`This fork: ${cost.join(', ')}`, 'dim'),
  )
}

function staleBlocks({ tree, stale }: ViewState, key: Key, offerAgain: boolean): Block[] {
  const files = stale[key]?.map(path => relative(tree.cwd, path))
  if (!files) return []
  return present(
    led(span('! ', 'warn'), span(`Stale: ${files.join(', ')} changed after this report.`, 'warn')),
    offerAgain &&
      !tree.closed &&
      buttons([button(`again:${key}`, 'Explore again', { type: 'explore', key, again: true })]),
  )
}

function findingBlocks({ report }: Finding): Block[] {
  const citations = report.evidence.flatMap(({ path, line, quote, claim, verified }) => [
    led(
      verified ? span('✓ verified ', 'good') : span('✗ not verified ', 'bad'),
      span(`${path}:${line} `, 'accent'),
      span(claim),
    ),
    led(span('  │ ', 'dim'), span(oneLine(quote, 200), 'dim')),
  ])
  return [
    text(report.outcome),
    led(span('↺ ', 'dim'), reversibility(report.reversible)),
    gap,
    ...section(
      'Steps',
      report.steps.map((step, index) => led(span(`${index + 1}. `, 'dim'), span(step))),
    ),
    ...section(
      'Proposed changes',
      report.changes.map(({ path, what }) => led(span('• ', 'dim'), span(`${path} `, 'accent'), span(what))),
    ),
    ...section('Risks', bullets(report.risks)),
    ...section('Unknowns', bullets(report.unknowns)),
    ...section('Citations', citations),
  ]
}

export function callBlock(call: Call, cwd: string): Block {
  const summary = span(callSummary(call, cwd))
  if (!call.refusal) return led(span('✓ allowed ', 'good'), summary)
  return led(span('✗ refused ', 'bad'), summary, span(` (${call.refusal})`, 'dim'))
}

/** The guard view: each call of the option's latest fork, with its verdict. */
export function callsBlocks(state: ViewState, key: Key): Block[] {
  const calls = currentRun(state.tree, 'explore', key)?.calls ?? []
  const rows = calls.map(call => callBlock(call, state.tree.cwd))
  return section('What this fork asked to do', rows.length > 0 ? rows : [text('It has made no call.', 'dim')])
}
