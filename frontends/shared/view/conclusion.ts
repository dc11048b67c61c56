import {
  branchKeys,
  currentRun,
  findBranch,
  firstStar,
  type Key,
  type Outdating,
  starIn,
  whyOutOfDate,
  whyStarLost,
} from '../../../core/session.ts'
import { type Block, line, present, prose, type Span, span, text, withLead } from './blocks.ts'
import { stateMark } from './marks.ts'
import { clamp } from './measure.ts'
import { progress } from './progress.ts'
import type { ViewState } from './state.ts'
import { type Aspect, optionTable } from './table.ts'
import { optionName } from './words.ts'

const starSign = span('★ ', 'good')
const noStarSign = span('☆ ', 'warn')

const outdatings: Record<Outdating, string> = {
  'new-findings': 'there are new findings',
  'stale-findings': 'a cited file has changed',
  'what-matters': 'what matters has changed',
}

/** Where a decision stands: the conclusion, or else what became of Claude's first pick. A sentence takes `lines` at most. */
export function recommendationBlocks(state: ViewState, choice: Key, lines: number): Block[] {
  const { tree, columns } = state
  const sentence = (lead: Span, spans: Span[], most = lines): Block =>
    withLead(lead, ...clamp(spans, columns - 2, most))
  const name = (key: Key): string => optionName(tree, key, lines === Infinity ? undefined : Math.floor(columns / 4) - 4)
  const weighing = progress(state, currentRun(tree, 'conclude', choice), { type: 'conclude' })
  const conclusion = tree.conclusions[choice]
  const star = starIn(tree, choice)
  const first = firstStar(tree, choice)?.key
  if (!conclusion) {
    const whyLost = first && whyStarLost(tree, first)
    const lost = first && whyLost !== undefined && `${name(first)} lost its star, as it is blocked: ${whyLost}`
    return present(
      star?.why && sentence(starSign, [span(`${name(star.key)}: `, 'good'), ...prose(star.why)]),
      lost && sentence(noStarSign, prose(lost), Math.max(2, lines)),
      ...weighing,
    )
  }
  const pick = conclusion.pick && findBranch(tree, choice, conclusion.pick)
  const headline = present(
    span(`Conclusion: ${pick ? name(pick) : 'no pick'}`, 'strong'),
    first && span(first === pick ? ', as Claude first said.' : `. Claude first said ${name(first)}.`),
  )
  const outdating = whyOutOfDate(tree, choice, Object.keys(state.stale))
  const unexplored = conclusion.unexplored
    .flatMap(label => findBranch(tree, choice, label) ?? [])
    .filter(key => !tree.findings[key])
  const caveats = present(
    outdating && `Out of date: ${outdatings[outdating]}.`,
    unexplored.length > 0 && `Never explored: ${unexplored.map(name).join(', ')}.`,
  ).join(' ')
  return present(
    withLead(star ? starSign : noStarSign, ...headline),
    sentence(span('  '), prose(conclusion.why), Math.max(2, lines)),
    caveats && sentence(span('! ', 'warn'), [span(caveats, 'warn')]),
    ...weighing,
  )
}

/** The whole conclusion: the verdict, each criterion for each option, and what would overturn it. */
export function conclusionBlocks(state: ViewState, choice: Key): Block[] {
  const { tree } = state
  const verdict = recommendationBlocks(state, choice, Infinity)
  const conclusion = tree.conclusions[choice]
  if (!conclusion)
    return present(...verdict, !currentRun(tree, 'conclude', choice) && text('Nothing is concluded yet.', 'dim'))
  const findingOn = (key: Key, { findings }: (typeof conclusion.criteria)[number]): string | undefined =>
    findings.find(({ label }) => findBranch(tree, choice, label) === key)?.finding
  const keys = branchKeys(tree, choice).filter(key => conclusion.criteria.some(each => findingOn(key, each)))
  const aspects = conclusion.criteria.map(
    (criterion): Aspect => ({ name: criterion.name, cell: key => [line(...prose(findingOn(key, criterion) ?? '–'))] }),
  )
  return present(
    ...verdict,
    conclusion.wouldChangeIf &&
      withLead(span('  '), span('Would change if: ', 'dim'), ...prose(conclusion.wouldChangeIf)),
    ...optionTable(state, choice, keys, [{ name: 'Fit', cell: key => [line(stateMark(state, key))] }, ...aspects]),
  )
}
