import { type AST, ParseError, parseTOML } from 'toml-eslint-parser'

/** The keys and array indexes that lead to a value. */
export type KeyPath = readonly PropertyKey[]

type KeyLine = { path: KeyPath; line: number }

/** The line that holds `path`, or as much of it as is there. smol-toml, which reads the values, keeps no positions. */
export function lineOf(text: string, path: KeyPath): number {
  let best = { depth: 0, line: 1 }
  try {
    for (const place of parseTOML(text, { tomlVersion: '1.1' }).body[0].body.flatMap(node => keyLinesIn(node, []))) {
      const differs = place.path.findIndex((key, index) => key !== path[index])
      const depth = differs < 0 ? place.path.length : differs
      if (depth > best.depth) best = { depth, line: place.line }
    }
    return best.line
  } catch (error) {
    // This parser gives up on a little that smol-toml accepts, such as February 30. That must not hide the fault.
    return error instanceof ParseError ? error.lineNumber : 1
  }
}

/** The node and all that it holds, in the order of the file. */
function keyLinesIn(node: AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode, path: KeyPath): KeyLine[] {
  const { line } = node.loc.start
  switch (node.type) {
    case 'TOMLTable':
      return [{ path: node.resolvedKey, line }, ...node.body.flatMap(pair => keyLinesIn(pair, node.resolvedKey))]
    case 'TOMLKeyValue':
      return keyLinesIn(node.value, [...path, ...node.key.keys.map(key => ('name' in key ? key.name : key.value))])
    case 'TOMLInlineTable':
      return [{ path, line }, ...node.body.flatMap(pair => keyLinesIn(pair, path))]
    case 'TOMLArray':
      return [{ path, line }, ...node.elements.flatMap((element, index) => keyLinesIn(element, [...path, index]))]
    case 'TOMLValue':
      return [{ path, line }]
  }
}

/** A key path as TOML spells it. */
export function showPath(path: KeyPath): string {
  const keys = path.filter(key => typeof key === 'string')
  return keys.map(key => (/^[A-Za-z_][\w-]*$/.test(key) ? key : JSON.stringify(key.slice(0, 60)))).join('.')
}
