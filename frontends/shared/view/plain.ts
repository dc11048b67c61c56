import type { Block, Span } from './blocks.ts'

const join = (spans: Span[] = []): string =>
  spans.map(({ text, tone }) => (tone === 'code' ? `\`${text}\`` : text)).join('')

/** Blocks as plain text, for output that nobody can press. Of the buttons, only options and map rows are kept. */
export function plainText(blocks: Block[]): string {
  return blocks
    .flatMap(lines)
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .replace(/ +$/gm, '')
    .trim()
}

function lines(block: Block): string[] {
  switch (block.kind) {
    case 'gap':
      return ['']
    case 'input':
      return []
    case 'text': {
      const lead = block.lead?.text ?? ''
      return join(block.spans)
        .split('\n')
        .map((line, index) => (index === 0 ? lead : ' '.repeat(lead.length)) + line)
    }
    case 'buttons': {
      const names = block.buttons
        .filter(({ id }) => /^(?:pick|open):/.test(id))
        .map(({ key, label }) => (key ? `${key.toUpperCase()}. ${label}` : label))
      const line = [...names, join(block.spans)].filter(Boolean).join('  ')
      return line ? [`${block.lead?.text ?? ''}${line}`] : []
    }
    case 'box': {
      const body = block.blocks.flatMap(lines)
      return block.border ? ['', ...body] : body
    }
    case 'row': {
      const cells = block.cells.map(cell => cell.flatMap(lines))
      return cells.every(cell => cell.length <= 1) ? [cells.flat().join('  ')] : cells.flat()
    }
  }
}
