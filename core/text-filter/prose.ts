const FENCE = /^[ \t>]{0,12}(`{3,}|~{3,})(.*)/

/** A reply's own words: without code, quotations, addresses and Markdown's emphasis. */
export function proseOf(reply: string): string {
  return withoutCodeBlocks(reply.split(/\r?\n/))
    .join('\n')
    .replace(/`[^`\n]*`/g, 'code')
    .replace(/“[^“”\n]*”/g, 'quotation')
    .replace(/https?:\/\/\S*[\w/]/g, 'link')
    .replace(/\*+/g, '')
    .replace(/’/g, "'")
    .trim()
}

/** A fence that never closes hides nothing: a missed question costs more than a needless look. */
function withoutCodeBlocks(lines: string[]): string[] {
  const kept: string[] = []
  let open: { fence: string; at: number } | undefined
  for (const line of lines) {
    const [, fence, rest] = FENCE.exec(line) ?? []
    if (open && fence?.startsWith(open.fence) && !rest?.trim()) {
      kept.length = open.at
      open = undefined
      continue
    }
    if (fence && !open && !rest?.includes('`')) open = { fence, at: kept.length }
    kept.push(line)
  }
  return kept
}
