import { type Change, changeLines, type StoredTree, sameLabel } from '../../../core/session.ts'
import { present } from '../view/blocks.ts'
import { reversibility } from '../view/words.ts'
import { after, code, fenced, inline, list, paragraphs } from './escape.ts'
import { mermaidTree } from './mermaid.ts'
import { staleForRecord, withoutFindings } from './outcome.ts'
import { withPortablePaths } from './paths.ts'
import {
  type DecisionRecord,
  decisionRecord,
  type RecordedDecision,
  type RecordedOption,
  type RecordedReport,
} from './record.ts'
import { nameOf, section, summary } from './summary.ts'

const choiceWords: Record<DecisionRecord['state'], string> = {
  answered: 'The answer was:',
  confirmed: 'This answer was confirmed, and left for the user to send:',
  closed: 'The conversation went on, and no answer was recorded.',
  unanswered: 'No answer has been recorded.',
}

/** A decision record to commit, so it names neither the directory nor the conversation. */
export function markdownRecord(stored: StoredTree): string {
  const whole = decisionRecord(stored, staleForRecord(stored.tree))
  const brief = withoutFindings(stored.tree)
  const record = withPortablePaths({ ...whole, answer: brief ?? whole.answer })
  const { decisions } = record
  const options = decisions.flatMap(allOptions)
  const isSingle = decisions.length === 1
  return present(
    `# ${inline(decisions.map(({ question }) => question).join(' / '))}`,
    ...summary(record),
    ...section('## Context', [
      ...present(...decisions.map(({ context }) => context && paragraphs(context))),
      ...(record.asked.trim() ? ['Claude asked:', fenced(record.asked.trim())] : []),
    ]),
    ...section(
      '## Options',
      decisions.flatMap(decision =>
        present(!isSingle && after('**Question:**', decision.question), ...optionList(decision, '###', isSingle)),
      ),
    ),
    ...section(
      '## Findings',
      options.flatMap(option => findings(option, isSingle)),
    ),
    '## Choice',
    choiceWords[record.state],
    record.answer && fenced(record.answer),
    brief !== undefined && 'The findings above went with it.',
    '## Tree',
    `\`\`\`mermaid\n${mermaidTree(decisions)}\n\`\`\``,
    `Asked on ${record.askedAt.slice(0, 10)}, and recorded by dtree as ${code(record.id)}.`,
  ).join('\n\n')
}

const allOptions = ({ options, sets }: RecordedDecision): RecordedOption[] =>
  [...options, ...sets].flatMap(option => [option, ...(option.next ? allOptions(option.next) : [])])

/** Named by its path, as in `B.A`. Among several questions, the question's number comes first. */
function title(option: RecordedOption, isSingle: boolean): string {
  return `${(isSingle ? option.key.slice(2) : option.key).toUpperCase()}: ${inline(nameOf(option))}`
}

function optionList({ options, recommendation }: RecordedDecision, level: string, isSingle: boolean): string[] {
  return options.flatMap(option => {
    const wasFirst = recommendation && sameLabel(recommendation.label, option.label)
    const marks = present(
      option.chosen && 'chosen',
      option.recommended && 'recommended',
      option.own && "the user's own",
    )
    const facts = present(
      wasFirst && after(`Claude's first pick${recommendation.why && ':'}`, recommendation.why),
      option.leadsTo && after('Leads to:', option.leadsTo),
      ...option.pros.map(pro => after('For:', pro)),
      ...option.cons.map(con => after('Against:', con)),
      option.reversible && `Reversibility: ${reversibility(option.reversible).text}`,
    )
    return present(
      `${level} ${title(option, isSingle)}${marks.length > 0 ? ` (${marks.join(', ')})` : ''}`,
      option.meaning && paragraphs(option.meaning),
      list(facts),
    )
  })
}

function findings(option: RecordedOption, isSingle: boolean): string[] {
  const { state, failure, report, next } = option
  if (state === 'unexplored') return []
  return present(
    `### ${title(option, isSingle)}`,
    state === 'exploring' && 'A fork is still exploring this option.',
    failure && after('The latest fork gave no report.', failure.message),
    ...(report ? reportParagraphs(report) : []),
    next && after('**Next decision:**', next.question),
    next?.context && paragraphs(next.context),
    ...(next ? optionList(next, '####', isSingle) : []),
    next?.conclusion && !option.chosen && after('**Weighed:**', next.conclusion.why),
  )
}

function reportParagraphs(report: RecordedReport): string[] {
  const named = (name: string, items: string): string[] => (items ? [`**${name}**`, items] : [])
  return present(
    report.changedFiles.length > 0 &&
      `**Stale:** ${report.changedFiles.map(code).join(', ')} changed after this report.`,
    report.madeBefore !== undefined &&
      after(`**Made earlier${report.madeBefore ? ', before this was said:' : '.'}**`, report.madeBefore),
    ...report.madeWithout.map(given => after('**Made without knowing:**', given)),
    ...report.notes.map(note => after('**Note:**', note)),
    report.fit && after(`**Fit: ${report.fit.level}.**`, report.fit.why),
    paragraphs(report.outcome),
    `Reversibility: ${reversibility(report.reversible).text}.`,
    ...named('Steps', list(report.steps.map(paragraphs), true)),
    ...section('**Proposed changes**', report.changes.flatMap(changeParagraphs)),
    ...named('Risks', list(report.risks.map(paragraphs))),
    ...named('Unknowns', list(report.unknowns.map(paragraphs))),
    ...named('Citations', citations(report.evidence)),
    ...report.followUps.flatMap(({ question, answer, evidence }) => [
      after('**Follow-up:**', question),
      paragraphs(answer),
      citations(evidence),
    ]),
  )
}

/** A diff stands outside any list, so that it can be copied from the file as it is. */
function changeParagraphs(change: Change): string[] {
  const { path, what, applies, problem } = change
  const caveat = problem && ` (${applies ? 'applies only by itself' : 'does not apply'}: ${inline(problem)})`
  const diff =
    change.diff ??
    changeLines(change)
      .map(({ kind, text }) => `${kind === 'added' ? '+' : '-'}${text}\n`)
      .join('')
  return present(after(`${code(path)}${caveat ?? ''}:`, what), diff && fenced(diff, 'diff'))
}

function citations(evidence: RecordedReport['evidence']): string {
  return list(
    evidence.map(({ path, line, quote, claim, verified }) => {
      const lead = `${code(`${path}:${line}`)} (${verified ? 'verified' : 'not verified'}) ${inline(claim)}:`
      return quote.trim().includes('\n') ? `${lead}\n\n${fenced(quote)}` : `${lead} ${code(quote)}`
    }),
  )
}
