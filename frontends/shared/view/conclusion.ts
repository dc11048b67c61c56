import {
  branchKeys,
  currentRun,
  findBranch,
  firstStar,
  type Key,
  type Outdating,
  starIn,
  type Tree,
  whyOutOfDate,
  whyStarLost,
} from '../../../core/session.ts'
import { type Block, led, line, present, prose, type Span, span, text } from './blocks.ts'
import { stateMark } from './marks.ts'
import { clamp } from './measure.ts'
import { progress } from './progress.ts'
import type { ViewState } from './state.ts'
import { type Aspect, optionTable } from './table.ts'
import { optionName } from './words.ts'

const outdatings: Record<Outdating, string> = {
  'new-findings': 'there are new findings',
  'stale-findings': 'a cited file has changed',
  'what-matters': 'what matters has changed',
}

/** Where a decision stands, in few lines: the conclusion, or else what became of Claude's first pick. */
export function verdictBlocks(state: ViewState, choice: Key, lines: number): Block[] {
  const { tree, columns, stale } = state
  const conclusion = tree.conclusions[choice]
  const weighing = progress(state, currentRun(tree, 'conclude', choice), { type: 'conclude' })
  const sentence = (lead: Span, spans: Span[], most = lines): Block => led(lead, ...clamp(spans, columns - 2, most))
  const name = (key: Key): string => optionName(tree, key, lines === Infinity ? undefined : Math.floor(columns / 4) - 4)
  const star = starIn(tree, choice)
  if (!conclusion) {
    const first = firstStar(tree, choice)
    const whyLost = first && whyStarLost(tree, first.key)
    const lost = first && whyLost !== undefined && `${name(first.key)} lost its star, as it is blocked: ${whyLost}`
    return present(
      star?.why && sentence(span('★ ', 'good'), [span(`${name(star.key)}: `, 'good'), ...prose(star.why)]),
      lost && sentence(span('☆ ', 'warn'), prose(lost), Math.max(2, lines)),
      ...weighing,
    )
  }
  const outdating = whyOutOfDate(tree, choice, Object.keys(stale))
  const unexplored = conclusion.unexplored
    .flatMap(label => findBranch(tree, choice, label) ?? [])
    .filter(key => !tree.findings[key])
    .map(name)
  const caveats = present(
    outdating && `Out of date: ${outdatings[outdating]}.`,
    unexplored.length > 0 && `Never explored: ${unexplored.join(', ')}.`,
  )
  return present(
    led(star ? span('★ ', 'good') : span('☆ ', 'warn'), ...headline(tree, choice, name)),
    sentence(span('  '), prose(conclusion.why), Math.max(2, lines)),
    caveats.length > 0 && sentence(span('! ', 'warn'), [span(caveats.join(' '), 'warn')]),
    ...weighing,
  )
}

function headline(tree: Tree, choice: Key, name: (key: Key) => string): Span[] {
  const label = tree.conclusions[choice]?.pick
  const pick = label ? findBranch(tree, choice, label) : undefined
  const first = firstStar(tree, choice)?.key
  const against = first === pick ? ', as Claude first said' : `. Claude first said ${first && name(first)}`
  return present(span(`Conclusion: ${pick ? name(pick) : 'no pick'}`, 'strong'), first && span(`${against}.`))
}

/** The whole conclusion: the verdict, each criterion for each option, and what would overturn it. */
export function conclusionBlocks(state: ViewState, choice: Key): Block[] {
  const { tree } = state
  const verdict = verdictBlocks(state, choice, Infinity)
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
    conclusion.wouldChangeIf && led(span('  '), span('Would change if: ', 'dim'), ...prose(conclusion.wouldChangeIf)),
    ...optionTable(state, choice, keys, [{ name: 'Fit', cell: key => [line(stateMark(state, key))] }, ...aspects]),
  )
}
