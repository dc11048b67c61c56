import { sameLabel } from '../../../core/session.ts'
import { present } from '../view/blocks.ts'
import { reversibility } from '../view/words.ts'
import { code, fenced, inline } from './escape.ts'
import { mermaidTree } from './mermaid.ts'
import type { DecisionRecord, RecordedDecision, RecordedOption, RecordedReport } from './record.ts'

const choiceWords: Record<DecisionRecord['state'], string> = {
  answered: 'The answer was:',
  confirmed: 'This answer was confirmed, and left for the user to send:',
  closed: 'The conversation went on, and no answer was recorded.',
  unanswered: 'No answer has been recorded.',
}

/** A decision record to commit, so it names neither the directory nor the conversation. */
export function markdownRecord(record: DecisionRecord): string {
  const { decisions } = record
  const options = decisions.flatMap(allOptions)
  const chosen = options.filter(option => option.chosen)
  const isSingle = decisions.length === 1
  const paragraphs = present(
    `# ${decisions.map(({ question }) => inline(question)).join(' / ')}`,
    `Asked on ${record.askedAt.slice(0, 10)}. Status: ${record.state}. Tree ${code(record.id)}.`,
    ...section('Context', [
      ...decisions.flatMap(({ context }) => (context ? inline(context) : [])),
      ...(record.asked.trim() ? ['Claude asked:', fenced(record.asked.trim())] : []),
    ]),
    ...section(
      'Options',
      decisions.flatMap(decision =>
        present(!isSingle && `**${inline(decision.question)}**`, ...optionList(decision, '###', isSingle)),
      ),
    ),
    ...section(
      'Findings',
      options.flatMap(option => findings(option, isSingle)),
    ),
    ...section(
      'Choice',
      present(
        list(chosen.map(option => title(option, isSingle))),
        choiceWords[record.state],
        record.answer && fenced(record.answer),
      ),
    ),
    ...section('Tree', [`\`\`\`mermaid\n${mermaidTree(decisions)}\n\`\`\``]),
  )
  return paragraphs.join('\n\n')
}

const section = (name: string, body: string[]): string[] => (body.length > 0 ? [`## ${name}`, ...body] : [])
const list = (items: string[]): string => items.map(item => `- ${item}`).join('\n')
const allOptions = ({ options }: RecordedDecision): RecordedOption[] =>
  options.flatMap(option => [option, ...(option.next ? allOptions(option.next) : [])])

/** Named by its path, as in `B.A`. Among several questions, the question's number comes first. */
function title({ key, label }: RecordedOption, isSingle: boolean): string {
  return `${(isSingle ? key.slice(2) : key).toUpperCase()}: ${inline(label)}`
}

function optionList({ options, recommendation }: RecordedDecision, level: string, isSingle: boolean): string[] {
  return options.flatMap(option => {
    const isRecommended = recommendation && sameLabel(recommendation.label, option.label)
    const marks = present(option.chosen && 'chosen', isRecommended && 'recommended', option.own && "the user's own")
    const facts = present(
      isRecommended && recommendation.why && `Recommended: ${inline(recommendation.why)}`,
      option.leadsTo && `Leads to: ${inline(option.leadsTo)}`,
      ...option.pros.map(pro => `For: ${inline(pro)}`),
      ...option.cons.map(con => `Against: ${inline(con)}`),
      option.reversible && `Reversibility: ${reversibility(option.reversible).text}`,
    )
    return present(
      `${level} ${title(option, isSingle)}${marks.length > 0 ? ` (${marks.join(', ')})` : ''}`,
      option.meaning && inline(option.meaning),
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
    failure && `The latest fork gave no report. ${inline(failure.message)}`,
    ...(report ? reportParagraphs(report) : []),
    next && `**Next decision:** ${inline(next.question)}`,
    next?.context && inline(next.context),
    ...(next ? optionList(next, '####', isSingle) : []),
  )
}

function reportParagraphs(report: RecordedReport): string[] {
  const named = (name: string, items: string): string[] => (items ? [`**${name}**`, items] : [])
  const citations = report.evidence.map(
    ({ path, line, quote, claim, verified }) =>
      `${code(`${path}:${line}`)} (${verified ? 'verified' : 'not verified'}) ${inline(claim)}: ${code(quote)}`,
  )
  return present(
    report.changedFiles.length > 0 &&
      `**Stale:** ${report.changedFiles.map(code).join(', ')} changed after this report.`,
    ...report.notes.map(note => `**Note:** ${inline(note)}`),
    inline(report.outcome),
    `Reversibility: ${reversibility(report.reversible).text}.`,
    ...named('Steps', report.steps.map((step, index) => `${index + 1}. ${inline(step)}`).join('\n')),
    ...named('Proposed changes', list(report.changes.map(({ path, what }) => `${code(path)}: ${inline(what)}`))),
    ...named('Risks', list(report.risks.map(inline))),
    ...named('Unknowns', list(report.unknowns.map(inline))),
    ...named('Citations', list(citations)),
  )
}
