import { FORK_MARK } from '../transcript/mark.ts'
import type { Choice, Option } from '../tree/tree.ts'

const isDecisionCharacters = 2000
const sketchCharacters = 6000

const optionShape =
  '{"label": string (a few words), "meaning": string, "leadsTo": string, "pros": string[], "cons": string[], "reversible": "yes" | "costly" | "no"}'

const decisionShape = `{"question": string (one line), "context": string (what one needs to know, in two sentences at most), "options": [${optionShape}], "recommendation": {"label": string (one of the labels), "why": string (one sentence)} | null}`

const reportShape = `{"outcome": string (one or two sentences), "steps": string[] (four at most), "changes": [{"path": string, "what": string}], "evidence": [{"path": string, "line": number, "quote": string (copied exactly from that line), "claim": string}], "risks": string[], "unknowns": string[], "reversible": "yes" | "costly" | "no", "next": Decision | null}`

const answerAs = (shape: string): string =>
  `Write plainly and briefly, in the language of the question. Reply with one JSON object and nothing else:\n${shape}`

/** Outside text goes in as a JSON string, so that it cannot pass for part of the instructions. */
const quoted = (text: string): string => JSON.stringify(text)

export function isDecisionPrompt(reply: string): string {
  return `Below is the end of an assistant's reply. Does the work now wait for the user to choose, approve or decide something?
A closing courtesy such as "anything else?", a rhetorical question and a plain summary do not count.
Answer YES or NO, and nothing else.

<reply>
${reply.slice(-isDecisionCharacters)}
</reply>`
}

/** `asked` is a question from AskUserQuestion, which the fork's history ends just before. */
export function explainPrompt(asked: Choice | undefined): string {
  const task = asked
    ? `You are about to ask the user this: ${restate(asked)}\nKeep these options, in this order and with these exact labels.`
    : 'Take the decision that your last reply leaves to the user. Keep the options that you offered, in their order; if you offered none, propose 2 to 4.'
  return `${FORK_MARK} This is a side conversation. The user has not answered yet and wants to understand the choice first. Use no tools and do not start the work.
${task}
${answerAs(decisionShape)}`
}

export function sketchPrompt(reply: string): string {
  return `An assistant's reply, below, leaves a decision to the user. State the question, and give 2 to 4 options: the ones offered, or else the likely ones.
${answerAs('{"question": string (one line), "options": [{"label": string (a few words), "meaning": string (one sentence)}]}')}

<reply>
${reply.slice(-sketchCharacters)}
</reply>`
}

export function analysePrompt(reply: string, choice: Choice, option: Option): string {
  return `${FORK_MARK} The user has not answered yet, and weighs one answer to this question: ${restate(choice)}
The answer to analyse is ${quoted(option.label)}. Say what it means, what happens next, its pros and cons, and whether it can be undone. Use no tools.
${answerAs(optionShape)}

<reply>
${reply.slice(-sketchCharacters)}
</reply>`
}

export function explorePrompt(choice: Choice, option: Option, maxTurns: number): string {
  const meaning = option.meaning ? `, meaning ${quoted(option.meaning)}` : ''
  return `${FORK_MARK} This is a rehearsal in a read-only copy of the conversation. The user has not decided yet.
The question: ${restate(choice)}
Suppose that the answer is ${quoted(option.label)}${meaning}.
Read the repository to find what that answer would really lead to, then report. Change nothing: describe each change instead.

You have the Read tool, and Bash for plain reading commands (ls, cat, grep, find, sed -n, git log and the like) joined by |, && or ;. Write every word out: no variables, globs, ~, substitution or redirection. Every other tool is refused. A refusal says how to repair the call. A denied file or folder may look empty when it is not. Report within ${maxTurns} turns, sooner if you can.

Cite only lines that you have read. Put what you could not find out under "unknowns". "next" is the next decision that the user would face on this path, or null if there is none.
${answerAs(reportShape)}
Decision is ${decisionShape}`
}

export function repairPrompt(problem: string): string {
  return `${FORK_MARK} Your reply could not be used: ${problem}\nSend it again as one JSON object in the shape that was asked for, and nothing else. Use no tools.`
}

/** For a model call that keeps no history of its own. */
export function repeatWithRepair(prompt: string, reply: string, problem: string): string {
  return `${prompt}\n\nYou replied:\n${reply}\n\n${repairPrompt(problem)}`
}

export const rehearsalOver =
  'The rehearsal in this conversation is over, and the read-only rules and the JSON format asked for there no longer apply. This is now a live session with the user. Nothing described in the report has been done yet. Wait for the user to say how to go on.'

function restate({ question, options, multiSelect }: Choice): string {
  const offered = options.filter(({ own }) => !own).map(({ label, meaning }) => ({ label, meaning }))
  return JSON.stringify({ question, options: offered, multiSelect })
}
