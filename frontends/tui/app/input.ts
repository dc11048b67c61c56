// Ink's own reader knows neither the mouse nor a paste, and takes Backspace for Delete.

export type Input =
  | { type: 'key'; name: string }
  | { type: 'text'; text: string }
  | { type: 'paste'; text: string }
  | { type: 'click'; column: number; row: number }
  | { type: 'wheel'; by: -1 | 1 }

const esc = '\x1b'
const pasteStart = `${esc}[200~`
const pasteEnd = `${esc}[201~`
const sequence = /^(?:\[[0-?]*[ -/]*[@-~]|O[@-~]|[^[O\p{Cc}])/u
const unfinished = /^(?:\[[0-?]*[ -/]*|O|)$/
const mouse = /^\[<(\d+);(\d+);(\d+)M$/

const controls: Record<string, string> = {
  '\r': 'Enter',
  '\n': 'Enter',
  '\t': 'Tab',
  '\b': 'Backspace',
  '\x7f': 'Backspace',
  [esc]: 'Esc',
}

const sequences = Object.entries({
  Up: '[A OA',
  Down: '[B OB',
  Right: '[C OC',
  Left: '[D OD',
  WordRight: '[1;5C [1;3C f',
  WordLeft: '[1;5D [1;3D b',
  Home: '[H OH [1~ [7~',
  End: '[F OF [4~ [8~',
  PageUp: '[5~',
  PageDown: '[6~',
  Delete: '[3~',
  'Shift-Tab': '[Z',
})

/** `rest` is an unfinished sequence, to be put before the next bytes. */
export function parseInput(bytes: string): { inputs: Input[]; rest: string } {
  const inputs: Input[] = []
  let rest = bytes
  while (rest !== '') {
    if (rest.startsWith(pasteStart)) {
      const end = rest.indexOf(pasteEnd)
      if (end < 0) break
      inputs.push({ type: 'paste', text: rest.slice(pasteStart.length, end) })
      rest = rest.slice(end + pasteEnd.length)
      continue
    }
    const [first = ''] = rest
    if (first === esc && unfinished.test(rest.slice(1))) break
    const code = first === esc ? (sequence.exec(rest.slice(1))?.[0] ?? '') : ''
    inputs.push(...(code ? fromSequence(code) : [fromCharacter(first)]))
    rest = rest.slice(first.length + code.length)
  }
  return { inputs, rest }
}

/** Returns the function to feed. Only a pause tells the Escape key from the start of a sequence. */
export function inputReader(onInput: (input: Input) => void): (bytes: string) => void {
  let pending = ''
  let timer: NodeJS.Timeout | undefined
  return bytes => {
    clearTimeout(timer)
    const { inputs, rest } = parseInput(pending + bytes)
    pending = rest
    for (const input of inputs) onInput(input)
    if (rest === '') return
    const giveUp = (): void => {
      pending = ''
      if (rest === esc) onInput(fromCharacter(esc))
    }
    timer = setTimeout(giveUp, rest === esc ? 50 : 2000).unref()
  }
}

function fromCharacter(text: string): Input {
  const name = controls[text] ?? (text < ' ' && `Ctrl-${String.fromCharCode(text.charCodeAt(0) + 64)}`)
  return name ? { type: 'key', name } : { type: 'text', text }
}

function fromSequence(code: string): Input[] {
  const [, button, column, row] = mouse.exec(code) ?? []
  if (button === '0') return [{ type: 'click', column: Number(column) - 1, row: Number(row) - 1 }]
  if (button === '64' || button === '65') return [{ type: 'wheel', by: button === '64' ? -1 : 1 }]
  return sequences.filter(([, codes]) => codes.split(' ').includes(code)).map(([name]) => ({ type: 'key', name }))
}
