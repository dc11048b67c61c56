import { parse } from 'smol-toml'

/** The keys and array indexes that lead to a value. */
export type KeyPath = readonly PropertyKey[]

const tokens = /#[^\n]*|"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[\w+:-]+|\S/gs

/** The line that holds `path`, or as much of it as is there. smol-toml keeps no positions; `text` is valid TOML. */
export function lineOf(text: string, path: KeyPath): number {
  const found = [...text.matchAll(tokens)].filter(([piece]) => !piece.startsWith('#'))
  let next = 0
  let best = { depth: 0, offset: 0 }
  const peek = (): string => found[next]?.[0] ?? ''
  const take = (expected: string): boolean => peek() === expected && ++next > 0
  const visit = (here: KeyPath): void => {
    const differs = here.findIndex((key, index) => key !== path[index])
    const depth = differs < 0 ? here.length : differs
    if (depth > best.depth) best = { depth, offset: found[next]?.index ?? 0 }
  }
  const readKey = (parent: KeyPath): KeyPath => {
    const here = [...parent]
    do {
      if (here.length <= path.length) visit([...here, unquote(peek())])
      here.push(here.length <= path.length ? unquote(peek()) : '')
      next++
    } while (take('.'))
    return here.slice(0, path.length + 1)
  }
  const readPair = (parent: KeyPath): void => {
    const here = readKey(parent)
    take('=')
    readValue(here)
  }
  const readValue = (here: KeyPath): void => {
    visit(here)
    if (take('[')) for (let index = 0; peek() && !take(']'); take(',')) readValue([...here, index++])
    else if (take('{')) for (; peek() && !take('}'); take(',')) readPair(here)
    else {
      next++
      // The rest of a float, or the time after a date.
      while (peek() === '.' || /^\d\d:/.test(peek())) next += peek() === '.' ? 2 : 1
    }
  }
  for (let table: KeyPath = []; peek(); ) {
    if (take('[')) {
      take('[')
      table = readKey([])
      while (take(']'));
    } else readPair(table)
  }
  return text.slice(0, best.offset).split('\n').length
}

function unquote(key: string): string {
  return /^["']/.test(key) ? String(parse(`key = ${key}`).key) : key
}

/** A key path as TOML spells it. */
export function showPath(path: KeyPath): string {
  const keys = path.filter(key => typeof key === 'string')
  return keys.map(key => (/^[A-Za-z_][\w-]*$/.test(key) ? key : JSON.stringify(key.slice(0, 60)))).join('.')
}
