import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Context } from '../../context.ts'
import { machineContext } from '../../machine.ts'
import { projectFile, userFile } from '../../policy/discover.ts'
import { exists, realPath } from '../../policy/read-file.ts'
import { searchUpward } from '../../policy/repository.ts'
import { type ToolchainName, toolchainNames } from '../../rules/names.ts'
import { jsonSchema } from '../../rules/schema.ts'
import { writeNewFile } from '../../write.ts'
import type { Request } from '../commands.ts'
import { print } from '../output.ts'
import { describePack } from './show-rules.ts'

/** The names, at the top of a repository or one folder down, that show that a pack fits it. */
const signs: Record<ToolchainName, RegExp> = {
  node: /^package\.json$/,
  python: /^(?:pyproject\.toml|setup\.(?:py|cfg)|requirements.*\.txt|Pipfile)$/,
  rust: /^Cargo\.toml$/,
  go: /^go\.(?:mod|work)$/,
  github: /^\.github$/,
  docker: /^(?:Dockerfile.*|(?:docker-)?compose\.ya?ml)$/,
  kubernetes: /^(?:k8s|kubernetes|kustomization\.ya?ml|Chart\.yaml|skaffold\.yaml)$/,
  terraform: /^terraform$|\.tf$/,
}

function packsThatFit(root: string, { list }: Context): ToolchainName[] {
  const top = list(root)
  const folders = top.filter(({ name, kind }) => kind === 'folder' && !/^(?:\..*|node_modules|vendor)$/.test(name))
  const names = [...top, ...folders.flatMap(({ name }) => list(join(root, name)))].map(({ name }) => name)
  return toolchainNames.filter(pack => names.some(name => signs[pack].test(name)))
}

function proposal(packs: ToolchainName[]): string[] {
  if (packs.length === 0) return []
  return [
    'These packs fit the repository, and allow the reading commands of:',
    ...packs.map(name => `  ${name}: ${describePack(name)}`),
  ]
}

/** A comment, so that nothing is turned on until the user has chosen it. */
function useLines(packs: ToolchainName[]): string {
  if (packs.length === 0) return ''
  const lines = [...proposal(packs), `use = [${packs.map(name => `"${name}"`).join(', ')}]`]
  return `\n${lines.map(line => `# ${line}\n`).join('')}`
}

const template = (packs: ToolchainName[]): string => `#:schema ./policy.schema.json
# What a read-only agent may do, on top of dtree's built-in tables.
# \`dtree-guard list\` shows the result, and \`dtree-guard test\` judges the examples.
version = 1
${useLines(packs)}
[deny.paths]
".env" = "it holds secrets"

[commands.cat]
examples = { refuse = ["cat .env"] }

# [deny.commands]
# ps = "other processes are none of the agent's business"

# In a project's file, a table like this one applies after \`dtree-guard trust\`.
# [commands."helm list"]
# switches = ["-A", "--all-namespaces"]
# values = { "-n" = "name", "-o" = ["table", "json"] }
# refuse = { "--kubeconfig" = "it can name a program to run" }
# examples = { allow = ["helm list -n web"], refuse = ["helm uninstall api"] }
`

export function init({ user, cwd = '.' }: Request): number {
  const context = machineContext(cwd)
  const root = searchUpward(context).repository ?? context.cwd
  const path = user ? userFile() : join(root, projectFile)
  const packs = user ? [] : packsThatFit(root, context)
  if (exists(path, context)) throw new Error(`${path} already exists`)
  const folder = realPath(dirname(path), context)
  const schema = join(folder, 'policy.schema.json')
  mkdirSync(folder, { recursive: true })
  writeNewFile(path, template(packs))
  if (!exists(schema, context)) writeNewFile(schema, jsonSchema())
  const toUse = packs.length > 0 ? ['To turn them on, take the # from its `use` line, and run: dtree-guard trust'] : []
  print([`Wrote ${path}`, ...proposal(packs), ...toUse, 'Edit it, then run: dtree-guard test'])
  return 0
}
