import {
  applyEdits,
  createScanner,
  type Edit,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser'

// The library's own `modify` reformats the lines next to a change, and drops the comments next to a removal.

/** Throws the line and the cause where the text is not JSON. Comments may stand anywhere. */
export function parseJson(text: string): Node {
  const errors: ParseError[] = []
  const root = parseTree(text, errors)
  const [first] = errors
  if (root && !first) return root
  const line = text.slice(0, first?.offset).split('\n').length
  const cause = first ? printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&') : 'no value'
  throw new Error(`line ${line} is not valid JSON: ${cause.toLowerCase()}`)
}

/** Of two equal keys the last counts, as in JSON.parse. */
export function member(object: Node | undefined, key: string): Node | undefined {
  if (object?.type !== 'object') return undefined
  return object.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1]
}

export function replace(text: string, { offset, length }: Node, value: unknown): string {
  return applyEdits(text, [{ offset, length, content: JSON.stringify(value) }])
}

/** Adds a last item to an array, or with `key` to an object, laid out like the text around it. */
export function append(text: string, container: Node, value: unknown, key?: string): string {
  const last = container.children?.at(-1)
  const name = key === undefined ? '' : `${JSON.stringify(key)}: `
  const closing = endOf(container) - 1
  const comma = last ? [{ offset: endOf(last), length: 0, content: ',' }] : []
  const insert = (content: string): string =>
    applyEdits(text, [...comma, { offset: text.slice(0, closing).trimEnd().length, length: 0, content }])
  const isOnOneLine = !text.slice(container.offset, closing).includes('\n')
  if (isOnOneLine && (last || (!/\n./.test(text) && container.parent))) return insert(name + JSON.stringify(value))

  const newline = text.includes('\r\n') ? '\r\n' : '\n'
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
  const outer = indentAt(text, container.offset)
  const inner = last ? indentAt(text, last.offset) : outer + step
  const lines = `\n${name}${JSON.stringify(value, null, step)}`.replaceAll('\n', newline + inner)
  return insert(isOnOneLine ? lines + newline + outer : lines)
}

/** Takes out an item or property with its comma and the space before it, which undoes `append`. Comments stay. */
export function remove(text: string, node: Node): string {
  const container = node.parent as Node
  const siblings = container.children ?? []
  const previous = siblings[siblings.indexOf(node) - 1]
  const before = text.slice(previous ? endOf(previous) : container.offset + 1, node.offset)
  if (holdsOnly(text, node)) return applyEdits(text, [cut(container.offset + 1, endOf(container) - 1)])
  // The end of a line comment has to stay, or the comment would swallow what follows the node.
  const keepsSpace = before.includes('//') && !/^,?\r?\n/.test(text.slice(endOf(node)))
  const start = keepsSpace ? node.offset : text.slice(0, node.offset).trimEnd().length
  if (siblings.length === 1) return applyEdits(text, [cut(start, endOf(node))])
  const scanner = createScanner(text, true)
  scanner.setPosition(endOf(previous && node === siblings.at(-1) ? previous : node))
  scanner.scan()
  return applyEdits(text, [cut(start, endOf(node)), cut(scanner.getTokenOffset(), scanner.getPosition())])
}

/** Whether there is nothing beside the node in its array or object, not even a comment. */
export function holdsOnly(text: string, node: Node): boolean {
  const container = node.parent as Node
  return text.slice(container.offset + 1, endOf(container) - 1).trim().length === node.length
}

function endOf({ offset, length }: Node): number {
  return offset + length
}

function cut(start: number, end: number): Edit {
  return { offset: start, length: end - start, content: '' }
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? ''
}
