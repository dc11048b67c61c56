import type { Entry } from '../policy/entries.ts'
import type { TableRules } from '../rules/schema.ts'
import { type Line, terminalWidth } from './output.ts'

/** Strings keep their quotes unless they are plain words, so that no rule can hide in another's text. */
export function spell(value: unknown): string {
  if (typeof value === 'string') return /^[!#-~]+$/.test(value) ? value : JSON.stringify(value)
  if (Array.isArray(value)) return `[${value.map(spell).join(' ')}]`
  if (typeof value !== 'object' || value === null) return String(value)
  return `{${Object.entries(value)
    .map(([key, each]) => `${key}=${spell(each)}`)
    .join(' ')}}`
}

/** Items after a label, folded to the terminal's width. */
export function labelled(label: string, items: string[]): string[] {
  const room = terminalWidth() - 15
  const rows: string[] = []
  for (const item of items) {
    const last = rows.at(-1)
    if (last !== undefined && last.length + item.length < room) rows[rows.length - 1] = `${last} ${item}`
    else rows.push(item)
  }
  return rows.map((row, index) => `    ${(index === 0 ? label : '').padEnd(9)} ${row}`)
}

/** Everything that an entry allows or sets, with its sets written out. `shown` can leave flags out. */
export function showRules({ parts }: Entry, shown: (flag: string) => boolean = () => true): Line[] {
  const items = new Map<string, string[]>()
  for (const { rules } of parts) {
    const { include: _, refuse: __, examples: ___, before: ____, switches, values, attached, ...settings } = rules
    const flags = {
      switches: (switches ?? []).filter(shown).map(spell),
      values: typed(values, shown),
      attached: typed(attached, shown),
    }
    for (const [key, added] of Object.entries(flags)) items.set(key, [...(items.get(key) ?? []), ...added])
    for (const [key, value] of Object.entries(settings)) {
      items.set(key, [...(key === 'forms' ? (items.get(key) ?? []) : []), ...spell(value).split(' ')])
    }
  }
  return [...items].flatMap(([key, list]) => labelled(key, list))
}

function typed(flags: TableRules['values'], shown: (flag: string) => boolean): string[] {
  return Object.entries(flags ?? {}).flatMap(([flag, type]) => (shown(flag) ? `${spell(flag)}=${spell(type)}` : []))
}
