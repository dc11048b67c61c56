type Question = { question: string; multiSelect?: boolean; options?: { label: string }[] }

/** What Claude Code's own AskUserQuestion dialog returns. Answers and notes are keyed by their question. */
export type DialogResult = {
  result?: {
    questions?: Question[]
    answers?: Record<string, string>
    annotations?: Record<string, { notes?: string }>
  }
}

/** What follows an `/explain` that was typed in the dialog, as an answer, as one of several, or as a note. */
export function commandIn({ result }: DialogResult): string | undefined {
  const { questions = [], answers = {}, annotations = {} } = result ?? {}
  const typed = [
    ...questions.flatMap(asked => typedAnswers(asked, answers[asked.question] ?? '')),
    ...Object.values(annotations).map(({ notes = '' }) => notes),
  ]
  return typed
    .map(text => text.trim())
    .find(text => /^\/explain(\s|$)/.test(text))
    ?.slice('/explain'.length)
}

/** A label is the model's text, so to pick one is to answer, even if it reads as a command. */
function typedAnswers({ multiSelect, options = [] }: Question, answer: string): string[] {
  const answers = multiSelect ? splitAnswers(answer) : [answer]
  return answers.filter(text => !options.some(({ label }) => label.trim() === text.trim()))
}

/** Claude Code joins several answers with ", ", and writes one that holds that or a double quote as a JSON string. */
function splitAnswers(joined: string): string[] {
  const parts = joined.matchAll(/(?:("(?:[^"\\]|\\.)*")|([^"]*?))(?:, |$)/gy)
  return Array.from(parts, ([, quoted, plain = '']) => (quoted ? JSON.parse(quoted) : plain))
}
