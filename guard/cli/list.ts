import { machineContext } from '../machine.ts'
import { packTables } from '../policy/builtin.ts'
import { builtinLayers } from '../policy/builtin-layers.ts'
import { listDenials } from '../policy/denials.ts'
import { entriesOf, opens } from '../policy/entries.ts'
import { idleDenials } from '../policy/idle-denials.ts'
import type { Layer } from '../policy/layer.ts'
import type { Loaded } from '../policy/layers.ts'
import { loadPolicy } from '../policy/load.ts'
import { parentOf } from '../policy/merge.ts'
import { didYouMean } from '../policy/suggest.ts'
import { describePack, reached, secretsInUse, toolchainsInUse } from '../policy/use.ts'
import { toolchainNames, toolNames } from '../rules/names.ts'
import type { Denial, Policy, Table } from '../rules/policy.ts'
import { show } from '../verdict.ts'
import type { Request } from './commands.ts'
import { columns, type Line, paint, print, printNotices } from './output.ts'
import { labelled, showRules } from './show-rules.ts'

export async function run({ operands, cwd = '.', policy: file }: Request): Promise<number> {
  const context = machineContext(cwd)
  const loaded = await loadPolicy(context, { policy: file })
  printNotices([
    ...loaded.notices,
    ...(loaded.policy.setAside ?? []),
    ...idleDenials(loaded.layers, loaded.policy, context),
  ])
  const name = operands.join(' ')
  const table = loaded.policy.tables.get(name)
  const denial = denialOf(name, loaded.policy)
  if (name === '') print(overview(loaded))
  else if (denial) print([`${show(name)} is denied: ${because(denial, loaded)}`])
  else if (table) print(details(table, loaded))
  else print([`${show(name)} is not allowed${inPack(name) ?? didYouMean(name, loaded.policy.tables.keys())}`])
  return name === '' || (table && !denial) ? 0 : 1
}

function inPack(name: string): string | undefined {
  const pack = new Map(packTables()).get(name)?.pack
  return pack && `; the ${pack} pack has it`
}

function denialOf(name: string, policy: Policy): Denial | undefined {
  return name === '' ? undefined : (policy.deniedCommands.get(name) ?? denialOf(parentOf(name), policy))
}

function allowed(policy: Policy): Table[] {
  return [...policy.tables.values()]
    .filter(({ name }) => !denialOf(name, policy))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
}

function layerOf(source: string, { layers }: Loaded): string {
  const pack = toolchainNames.find(name => source === `policies/packs/${name}.toml`)
  return layers.findLast(layer => layer.source === source)?.origin ?? (pack ? `${pack} pack` : 'built-in')
}

function because({ reason, source }: Denial, loaded: Loaded): string {
  return `${reason} (${layerOf(source, loaded)})`
}

function section(title: string, lines: Line[]): Line[] {
  return lines.length > 0 ? [[paint('bold', title)], ...lines] : []
}

function packs({ layers }: Loaded): string[] {
  const on = toolchainsInUse(layers).map(({ pack }) => pack)
  const tables = packTables()
  return columns([
    ['secrets', secretsInUse(layers).length > 0 ? 'on' : 'off', 'denies files that hold credentials; on in every fork'],
    ...toolchainNames.map(name => [name, on.includes(name) ? 'on' : 'off', describePack(name, tables)]),
  ])
}

function reach({ reaches }: Table): string {
  return reaches ? `; reaches ${reached[reaches.what]}${reaches.with ? ` with ${reaches.with.join(', ')}` : ''}` : ''
}

function overview(loaded: Loaded): Line[] {
  const { policy, layers } = loaded
  const files = layers.map(({ origin, source, trusted }) => [origin, trusted ? source : `${source} (denials only)`])
  const withPacks = [...layers, ...secretsInUse(layers)]
  const listed = (from: Layer[], patternsOf: (layer: Layer) => string[] | undefined): string[] =>
    columns(from.flatMap(layer => (patternsOf(layer) ?? []).map(pattern => [pattern, layerOf(layer.source, loaded)])))
  const origins = ({ sources }: Table): string[] => [...new Set(sources.map(source => layerOf(source, loaded)))]
  const commands = allowed(policy).filter(table => table.sources.length > 0)
  const teamDenials = (key: 'commands' | 'paths'): string[] =>
    columns(withPacks.flatMap(layer => listDenials(layer, key)).map(each => [each.subject, because(each, loaded)]))
  const tools = toolNames.map(name => {
    const denial = policy.deniedTools.get(name)
    return [name, denial ? `denied: ${because(denial, loaded)}` : 'built-in']
  })
  const refusals = layers.flatMap(layer =>
    entriesOf(layer, builtinLayers).flatMap(({ name, parts }) =>
      parts
        .flatMap(({ rules }) => Object.entries(rules.refuse ?? {}))
        .map(([flag, reason]) => [`${name} ${flag}`, `${reason} (${layer.origin})`]),
    ),
  )
  return [
    ...section('Layers', columns([['built-in', 'policies/*.toml'], ...files])),
    ...section('Packs', packs(loaded)),
    ...section(
      'Allowed commands',
      columns(commands.map(table => [table.name, origins(table).join(', ') + reach(table)])),
    ),
    ...section('Denied commands', teamDenials('commands')),
    ...section('Refused flags', columns(refusals)),
    ...section('Denied paths', teamDenials('paths')),
    ...section(
      'Exceptions',
      listed(withPacks, ({ file }) => file.deny?.except),
    ),
    ...section(
      'Also readable in a fork',
      listed(layers, ({ file, trusted }) => (trusted ? file.fork?.read : [])),
    ),
    ...section('Tools', columns(tools)),
  ]
}

function details(table: Table, loaded: Loaded): Line[] {
  const entries = [...builtinLayers, ...toolchainsInUse(loaded.layers), ...loaded.layers]
    .filter(({ trusted, file }) => trusted && Object.hasOwn(file.commands ?? {}, table.name))
    .flatMap(layer => entriesOf(layer, builtinLayers))
    .filter(entry => entry.name === table.name && opens(entry))
  const below = allowed(loaded.policy).filter(({ name }) => parentOf(name) === table.name)
  const refused = Object.entries(table.refuse).map(([flag, denial]) => [`  ${flag}`, because(denial, loaded)])
  return [
    [paint('bold', table.name)],
    ...entries.flatMap(entry => [
      `  ${layerOf(entry.layer.source, loaded)}: ${entry.layer.source}`,
      ...showRules(entry, flag => !table.refuse[flag]),
    ]),
    ...section(
      '  subcommands',
      labelled(
        '',
        below.map(({ name }) => name.slice(table.name.length + 1)),
      ),
    ),
    ...section('  refused', columns(refused)),
  ]
}
