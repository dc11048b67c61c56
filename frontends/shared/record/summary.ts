import { type Change, type Outdating, recommendedTag, sameLabel } from '../../../core/session.ts'
import { present } from '../view/blocks.ts'
import { plural, reversibility } from '../view/words.ts'
import { after, cell, code, fenced, inline, list } from './escape.ts'
import type { DecisionRecord, RecordedDecision, RecordedOption } from './record.ts'

// The opening of a record, in the manner of MADR: all that a reviewer has to read.

const statuses: Record<DecisionRecord['state'], string> = {
  answered: 'accepted',
  confirmed: 'accepted',
  closed: 'closed, with no answer recorded',
  unanswered: 'proposed',
}

const outdatings: Record<Outdating, string> = {
  'new-findings': 'before the latest findings',
  'stale-findings': 'before a cited file changed',
  'what-matters': 'before what matters changed',
}

export const section = (heading: string, body: string[]): string[] => (body.length > 0 ? [heading, ...body] : [])
export const nameOf = ({ label }: { label: string }): string => label.replace(recommendedTag, '').trim() || label
const bold = (text: string): string => `**${inline(text) || '?'}**`
const branches = ({ options, sets }: RecordedDecision): RecordedOption[] => [...options, ...sets]

export function summary(record: DecisionRecord): string[] {
  const decisions = record.decisions.flatMap(onChosenPath)
  const each = (part: (decision: RecordedDecision) => string[]): string[] =>
    decisions.flatMap(decision =>
      decisions.length > 1 ? section(`On ${bold(decision.question)}`, part(decision)) : part(decision),
    )
  const options = decisions.flatMap(({ options }) => options)
  const explored = options.filter(({ report }) => report).length
  const hasChoice = options.some(({ chosen }) => chosen)
  return present(
    list([
      `Status: ${record.askedAgain ? `superseded by ${code(record.askedAgain)}, which asked it again` : statuses[record.state]}`,
      `Date: ${(record.decidedAt ?? record.askedAt).slice(0, 10)}`,
      explored === 0
        ? 'Evidence: no option was explored'
        : `Evidence: a model read the code for ${explored} of ${plural(options.length, 'option')}, and neither changed nor tested it`,
    ]),
    '## Decision outcome',
    ...(record.answer && !hasChoice ? ['Decided in these words:', fenced(record.answer)] : []),
    ...each(decision => outcome(decision, record)),
    ...section(
      '### Criteria',
      present(list(record.givens.map(given => after('What matters:', given))), ...each(criteria)),
    ),
    ...section(
      '### Consequences',
      each(decision => consequences(decision, record.state === 'unanswered')),
    ),
  )
}

function onChosenPath(decision: RecordedDecision): RecordedDecision[] {
  const below = decision.options.flatMap(({ chosen, next }) => (chosen && next ? onChosenPath(next) : []))
  return [decision, ...below]
}

/** What was chosen. Options that were explored together count as one. */
function chosenIn({ options, sets }: RecordedDecision): RecordedOption[] {
  const set = sets.find(({ chosen, report }) => chosen && report)
  return set ? [set] : options.filter(({ chosen }) => chosen)
}

function outcome(decision: RecordedDecision, { answer, note, decisions }: DecisionRecord): string[] {
  const chosen = chosenIn(decision)
  const recommended = branches(decision).find(option => option.recommended)
  const { conclusion } = decision
  const withReason = (lead: string, option: RecordedOption): string =>
    after(`${lead} ${bold(nameOf(option))}.`, reasonFor(option, decision))
  const others = decision.options.filter(option => !option.chosen && !option.recommended)
  return present(
    ...chosen.map(option => withReason('Chosen option:', option)),
    note && decision === decisions[0] && after("The decider's note:", note),
    chosen.length === 0 && answer === null && 'No option has been chosen.',
    recommended &&
      !recommended.chosen &&
      withReason(chosen.length > 0 ? 'Recommended instead:' : 'Recommended:', recommended),
    conclusion && !recommended && after('Weighing the findings recommended no option.', conclusion.why),
    conclusion?.outOfDate && `The findings were weighed ${outdatings[conclusion.outOfDate]}.`,
    ...section(
      chosen.length > 0 ? 'Not chosen:' : 'Also considered:',
      present(list(others.map(option => standing(option, decision)))),
    ),
  )
}

/** A reason counts only if it was given for this very option. */
function reasonFor({ recommended, report }: RecordedOption, { conclusion, recommendation }: RecordedDecision): string {
  if (recommended && conclusion) return conclusion.why
  const found = report?.fit && report.fit.level !== 'good' ? `It was found ${report.fit.level}: ` : ''
  return present(recommended && recommendation?.why, found + (report?.fit?.why || report?.outcome || '')).join(' ')
}

function standing(option: RecordedOption, { recommendation }: RecordedDecision): string {
  const { report, label } = option
  const wasFirst = recommendation && sameLabel(recommendation.label, label)
  const marks = present(wasFirst && "Claude's first pick", report ? report.fit?.level : 'not explored')
  const lead = `${bold(nameOf(option))}${marks.length > 0 ? ` (${marks.join('; ')})` : ''}`
  return report ? after(`${lead}:`, report.fit?.why || report.outcome) : lead
}

function criteria(decision: RecordedDecision): string[] {
  const rows = decision.conclusion?.criteria ?? []
  const found = ({ findings }: (typeof rows)[number], { label }: RecordedOption): string | undefined =>
    findings.find(each => sameLabel(each.label, label))?.finding
  const columns = branches(decision).filter(option => rows.some(row => found(row, option)))
  const table = [
    ['Criterion', ...columns.map(option => cell(nameOf(option)))],
    ['---', ...columns.map(() => '---')],
    ...rows.map(row => [cell(row.name), ...columns.map(option => cell(found(row, option) || '–'))]),
  ]
  return rows.length > 0 ? [table.map(cells => `| ${cells.join(' | ')} |`).join('\n')] : []
}

/** Of what was chosen, or while the question is open, of what is recommended. */
function consequences(decision: RecordedDecision, isOpen: boolean): string[] {
  const subjects = isOpen ? branches(decision).filter(({ recommended }) => recommended) : chosenIn(decision)
  return subjects.flatMap(option => {
    const { pros, cons, report, recommended } = option
    const reversible = report?.reversible ?? option.reversible
    const revisit = recommended && decision.conclusion?.wouldChangeIf
    const items = present(
      ...pros.map(pro => after('Good:', pro)),
      ...cons.map(con => after('Bad:', con)),
      ...(report?.risks ?? []).map(risk => after('Risk:', risk)),
      ...(report?.unknowns ?? []).map(unknown => after('Unknown:', unknown)),
      report && report.changes.length > 0 && expectedChange(report.changes),
      reversible && `Reversibility: ${reversibility(reversible).text}`,
      revisit && after('Revisit if:', revisit),
    )
    const lead = isOpen ? `If ${bold(nameOf(option))} is chosen:` : subjects.length > 1 && `Of ${bold(nameOf(option))}:`
    return items.length > 0 ? present(lead, list(items)) : []
  })
}

function expectedChange(changes: Change[]): string {
  const paths = [...new Set(changes.map(({ path }) => path))]
  return `Expected to change: ${paths.map(code).join(', ')}`
}
