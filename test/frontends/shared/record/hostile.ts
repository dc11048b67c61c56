import { after, explained, explored, handed, opened, queued } from '../../../core/tree/events.ts'

/** Texts that a terminal, Markdown, HTML or Mermaid would act on. */
export const hostileTexts = [
  '\x1b]52;c;aGk=\x07\x1b[2J\x9b31m \u202eevil\u2066\r\u2028',
  '<script>alert(1)</script><img src=x onerror=alert(1)> &amp; <!-- ',
  '[a](javascript:alert(1)) ![b](https://example.invalid/b.png) www.example.invalid',
  '**bold** _it_ ~~gone~~ `code` $x$ | a | b |\\',
  'a\n\n# Heading\n\n```\n````\n- item\n===',
  '1. one',
  '- item',
  '> quote',
  '---',
  '[ref]: https://example.invalid',
  '`',
  '"] --> evil["x"]\nclick evil call alert() %% }} ; #quot; end',
  "%%{init: {'theme':'dark'}}%% direction TB",
  'style n1_a fill:#f00; fa:fa-car $$x^2$$',
  '日本語 🌳 Ünï',
]

/** An answered tree with `text` in every field that holds text. */
export function treeOf(text: string) {
  const option = { label: text, meaning: text, leadsTo: text, pros: [text], cons: [text], reversible: 'yes' }
  const decision = { question: text, context: text, options: [option], recommendation: { label: text, why: text } }
  const report = {
    outcome: text,
    steps: [text],
    fit: { level: 'workable', why: text },
    changes: [{ path: text, what: text, before: text, after: text, applies: false, problem: text }],
    evidence: [{ path: text, line: 1, quote: text, claim: text }],
    risks: [text],
    unknowns: [text],
    next: decision,
  }
  const criteria = [{ name: text, findings: [{ label: text, finding: text }] }]
  const conclusion = { pick: text, why: text, criteria, wouldChangeIf: text, changed: false, unexplored: [] }
  return after(
    opened({ text }),
    explained(decision),
    explored('a', '1.a', text, report, { notes: [text] }),
    explored('aa', '1.a.a', text, report).slice(0, 2),
    { type: 'failed', run: 'aa', ending: `x ${text}`, message: text },
    { type: 'given', text },
    { ...queued('ask', '1.a', 'ask'), question: text },
    { type: 'followed', run: 'ask', followUp: { answer: text, evidence: report.evidence }, session: '', files: [] },
    queued('weigh', '1', 'conclude'),
    { type: 'concluded', run: 'weigh', conclusion, basis: { runs: [], stale: [], givens: [] } },
    { type: 'confirmed', answer: { id: 'x', text, note: text, picks: ['1.a'] } },
    handed('x', 'claimed', 'delivered'),
  )
}
