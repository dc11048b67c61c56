import { type KeyPath, showPath } from './key-path.ts'

// Mistakes that people make in TOML, each with its repair. The parser and the schema only know that something is wrong.

const oddSpace = /[^\S\t\n\r ]|\u200B/

/** As pasted from a web page or a chat. On screen it looks like any other. */
export function oddSpaceIn(text: string): string | undefined {
  const code = oddSpace.exec(text)?.[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')
  const name = code === '00A0' || code === '202F' ? 'a no-break space' : 'an unusual space'
  return code && `it holds ${name} (U+${code}); type a plain space in its place, or delete it`
}

/** For a syntax error at this line and column. The file may be a link to a secret, so only a policy's keys are quoted. */
export function syntaxMistake(text: string, line: number, column: number): string | undefined {
  const typed = text.split('\n', line).at(-1)?.slice(0, 1000) ?? ''
  const outsideStrings = typed.replace(/"(?:[^"\\]|\\.)*"|'[^']*'|#.*/g, part => '"'.repeat(part.length))
  const space = oddSpaceIn(outsideStrings)
  if (space) return space
  const [, table, name = '', below = ''] = /^\s*\[(commands|sets)\.(\.?[\w /@+:-]+)((?:\.\w+)*)\]/.exec(typed) ?? []
  if (table && /[^\w-]/.test(name)) return `put quotes around the name: [${table}."${name.trim()}"${below}]`
  const key = [...outsideStrings.matchAll(/(?<=^|[{,])[^"={,[]+=/g)]
    .find(match => match.index < column && column <= match.index + match[0].length)?.[0]
    .slice(0, -1)
    .trim()
  if (!key || /^[\w-]+(?:\.[\w-]+)*$/.test(key)) return undefined
  const isPolicy = /^[ \t]*\[(?:deny|commands|sets)\b/m.test(text)
  return `put quotes around a key that is not a plain word: ${JSON.stringify(isPolicy ? key.slice(0, 60) : '.env')} = ...`
}

/** For an unknown key of a command's table that holds a table itself, as in [commands.kubectl.get]. */
export function nestedSubcommand(path: KeyPath, value: unknown, tableKeys: string[]): string | undefined {
  if (path[0] !== 'commands' || path.length !== 3) return undefined
  const words = path.slice(1)
  for (let inner = value; typeof inner === 'object' && inner !== null && !Array.isArray(inner); ) {
    const keys = Object.keys(inner)
    const [first] = keys
    // A misspelt `examples` holds `refuse` too, but as a list.
    const isTable = keys.some(
      key => tableKeys.includes(key) && !(key === 'refuse' && Array.isArray(Object(inner)[key])),
    )
    if (first === undefined || isTable) {
      return `; a subcommand has a table of its own: [${showPath(['commands', words.join(' ')])}]`
    }
    words.push(first)
    inner = Object(inner)[first]
  }
  return undefined
}

/** For `operands = ["open", "closed"]`, where each item is taken for the type of one position. */
export function wordsAsPositions(path: KeyPath, list: unknown): string | undefined {
  if (path.at(-2) !== 'operands' || !Array.isArray(list) || list.some(item => typeof item !== 'string'))
    return undefined
  const words = list.slice(0, 4).map(word => JSON.stringify(word.slice(0, 40)))
  if (list.length > 4) words.push('...')
  return `Each item is the type of one position; for one of these words, write operands = [[${words.join(', ')}]]`
}
