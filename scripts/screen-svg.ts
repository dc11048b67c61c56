import stringWidth from 'string-width'

type Style = { fill?: string; behind?: string; isBold?: boolean; isDim?: boolean; isInverse?: boolean }
type Cell = { text: string; column: number; style: Style }

const cell = { width: 8.4, height: 18 }
const margin = 14
const ink = '#d8dee9'
const paper = '#161b22'
const palette = ['#484f58', '#ff7b72', '#56d364', '#e3b341', '#79b8ff', '#d2a8ff', '#56d4dd', ink]

/** Drawn, not typed: in a font they leave gaps between rows. Each path starts at the middle of its cell. */
const strokes: Record<string, string> = Object.fromEntries(
  Object.entries({
    '─━': 'm-4.2 0h8.4',
    '│┃': 'm0-9v18',
    '╭┏': 'm0 9v-5q0-4 4.2-4',
    '╮┓': 'm0 9v-5q0-4-4.2-4',
    '╰┗└': 'm0-9v5q0 4 4.2 4',
    '╯┛': 'm0-9v5q0 4-4.2 4',
    '├': 'm0-9v18m0-9h4.2',
  }).flatMap(([characters, path]) => [...characters].map(character => [character, path])),
)

const round = (value: number): number => Math.round(value * 10) / 10
const xOf = (column: number): number => round(margin + column * cell.width)

/** A screen as `tmux capture-pane -e` prints it, as a picture. */
export function screenSvg(screen: string, columns: number, title: string): string {
  const rows = cellsOf(screen)
  const size = `width="${xOf(columns) + margin}" height="${rows.length * cell.height + 2 * margin}"`
  const font = 'font-family="ui-monospace,Menlo,Consolas,DejaVu Sans Mono,monospace" font-size="14"'
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} ${font} xml:space="preserve" style="white-space:pre">`,
    `<title>${xml(title)}</title><rect ${size} rx="8" fill="${paper}"/>`,
    ...rows.map((cells, row) =>
      runsOf(cells)
        .map(run => drawRun(run, margin + row * cell.height))
        .join(''),
    ),
    '</svg>\n',
  ].join('\n')
}

function cellsOf(screen: string): Cell[][] {
  let style: Style = {}
  return screen.split('\n').map(line => {
    let column = 0
    return line.split('\x1b').flatMap((part, index) => {
      const [sequence = '', codes] = (index > 0 && /^\[([\d;]*)m/.exec(part)) || []
      if (codes !== undefined) style = restyle(style, codes.split(';').map(Number))
      return [...part.slice(sequence.length)].map((text): Cell => {
        column += stringWidth(text)
        return { text, column: column - stringWidth(text), style }
      })
    })
  })
}

function restyle(style: Style, [code, ...rest]: number[]): Style {
  if (code === undefined) return style
  if (code === 0) return restyle({}, rest)
  if (code === 38 || code === 48) {
    const [mode, ...values] = rest.splice(0, rest[0] === 5 ? 2 : 4)
    const colour = mode === 5 ? indexed(values[0] ?? 0) : `rgb(${values})`
    return restyle({ ...style, [code === 38 ? 'fill' : 'behind']: colour }, rest)
  }
  const changes: Record<number, Style> = {
    1: { isBold: true },
    2: { isDim: true },
    7: { isInverse: true },
    39: { fill: undefined },
    49: { behind: undefined },
  }
  const isColour = (code >= 30 && code <= 37) || (code >= 90 && code <= 97)
  return restyle({ ...style, ...(isColour ? { fill: palette[code % 10] } : changes[code]) }, rest)
}

function indexed(index: number): string | undefined {
  if (index < 16) return palette[index % 8]
  const steps = [36, 6, 1].map(unit => Math.floor((index - 16) / unit) % 6)
  return `rgb(${steps.map(step => (index > 231 ? 8 + 10 * (index - 232) : step && 55 + 40 * step))})`
}

/** ASCII of one style goes together. Any other character may come from another font, so it is placed alone. */
function runsOf(cells: Cell[]): Cell[] {
  const runs: Cell[] = []
  for (const next of cells) {
    const last = runs.at(-1)
    const joins = last?.style === next.style && /^(?:[ -~]+|─+|━+)$/.test(last.text + next.text)
    if (last && joins) last.text += next.text
    else runs.push({ ...next })
  }
  return runs
}

function drawRun({ text, column, style }: Cell, y: number): string {
  const [fill = ink, behind] = style.isInverse ? [paper, style.fill ?? ink] : [style.fill, style.behind]
  const span = (cells: number): number => round(cells * cell.width)
  const back = behind
    ? `<rect x="${xOf(column)}" y="${y}" width="${span(stringWidth(text)) + 0.5}" height="${cell.height + 0.5}" fill="${behind}"/>`
    : ''
  const dim = style.isDim ? ' opacity=".6"' : ''
  const stroke = text.length > 1 && /^[─━]/.test(text) ? `m-4.2 0h${span(text.length)}` : strokes[text]
  if (stroke) {
    const heavy = /[━┃┏┓┗┛]/.test(text) ? ' stroke-width="2.5"' : ''
    return `${back}<path d="M${xOf(column + 0.5)} ${y + 9}${stroke}" fill="none" stroke="${fill}"${heavy}${dim}/>`
  }
  const words = text.trim()
  if (words === '') return back
  const length = words.length > 2 ? ` textLength="${span(words.length)}"` : ''
  const bold = style.isBold ? ' font-weight="bold"' : ''
  return `${back}<text x="${xOf(column + text.indexOf(words))}" y="${y + 14}"${length} fill="${fill}"${bold}${dim}>${xml(words)}</text>`
}

function xml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
}
