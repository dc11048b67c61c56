import {
  type Choice,
  currentRun,
  isActive,
  type Key,
  letterOf,
  type Option,
  optionAt,
  optionKeys,
  parentOf,
  sameLabel,
} from '../../../core/session.ts'
import { type Block, button, buttons, inGroups, led, oneLine, present, span, text } from './blocks.ts'
import { progress, stateMark } from './progress.ts'
import type { ViewState } from './state.ts'
import { reversibility } from './words.ts'

const boxColumns = 56

/** A decision: the question, what one needs to know, a box for each option, and Other. */
export function choiceBlocks(state: ViewState, key: Key): Block[] {
  const { tree, columns } = state
  const choice = tree.choices[key]
  const explaining = progress(state, currentRun(tree, 'explain', key), { type: 'explain' })
  if (!choice) return explaining
  const keys = optionKeys(tree, key)
  const across = Math.max(1, Math.min(keys.length, Math.floor(columns / boxColumns)))
  const inBox = { ...state, columns: Math.floor(columns / across) }
  const boxes = keys.flatMap(each => {
    const option = optionAt(tree, each)
    return option ? optionBox(inBox, choice, option, each) : []
  })
  return present(
    text(oneLine(choice.question), 'strong'),
    choice.context && text(choice.context, 'dim'),
    choice.multiSelect && text('Pick any number.', 'dim'),
    ...explaining,
    ...(across === 1
      ? boxes
      : inGroups(boxes, across).map((row): Block => ({ kind: 'row', cells: row.map(box => [box]) }))),
    !tree.closed && otherBox,
  )
}

const otherBox: Block = {
  kind: 'box',
  id: 'other',
  tone: 'dim',
  isPicked: false,
  blocks: [{ kind: 'input', id: 'other', key: 'o', label: 'Other', placeholder: 'your own answer', value: '' }],
}

function optionBox(state: ViewState, choice: Choice, option: Option, key: Key): Block {
  const { recommendation } = choice
  const isPicked = state.navigation.draft.picks.includes(key)
  const isRecommended = !!recommendation && sameLabel(recommendation.label, option.label)
  const marks = present(
    isPicked && span('● picked  ', 'accent'),
    isRecommended && span('★ recommended  ', 'good'),
    option.own && span('your own', 'dim'),
  )
  const title = button(`pick:${key}`, option.label, { type: 'pick', key }, letterOf(key).toLowerCase())
  const blocks = present(
    buttons([title], ...marks),
    isRecommended && recommendation.why && led(span('★ ', 'good'), span(recommendation.why, 'good')),
    option.meaning && text(option.meaning),
    option.leadsTo && led(span('→ ', 'dim'), span(option.leadsTo)),
    ...(option.pros ?? []).map(pro => led(span('+ ', 'good'), span(pro))),
    ...(option.cons ?? []).map(con => led(span('- ', 'bad'), span(con))),
    option.reversible && led(span('↺ ', 'dim'), reversibility(option.reversible)),
    ...(option.preview?.replaceAll('\t', '  ').split('\n') ?? []).map(line => led(span('│ ', 'dim'), span(line))),
    ...progress(state, currentRun(state.tree, 'analyse', key), { type: 'analyse', key }),
    ...branchBlocks(state, option, key),
  )
  return { kind: 'box', id: key, tone: isRecommended ? 'good' : isPicked ? 'accent' : 'dim', isPicked, blocks }
}

function branchBlocks(state: ViewState, option: Option, key: Key): Block[] {
  const { tree } = state
  const finding = tree.findings[key]
  const run = currentRun(tree, 'explore', key)
  const isComing = currentRun(tree, 'analyse', key) || isActive(currentRun(tree, 'explain', parentOf(key)))
  const offers = present(
    finding && button(`report:${key}`, `Report ${letterOf(key)}`, { type: 'open', key }),
    !tree.closed && !run && button(`explore:${key}`, `Explore ${letterOf(key)}`, { type: 'explore', key }),
    !tree.closed && !option.reversible && !isComing && button(`analyse:${key}`, 'Analyse', { type: 'analyse', key }),
  )
  const mark = stateMark(state, key)
  return present(
    finding && !isActive(run) && { kind: 'text', spans: [mark, span(`: ${finding.report.outcome}`)] },
    ...progress(state, run, { type: 'explore', key, again: true }),
    offers.length > 0 && buttons(offers),
  )
}
