import { mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { machineContext } from '../machine.ts'
import { projectFile, searchUpward, userFile } from '../policy/discover.ts'
import { jsonSchema } from '../policy/json-schema.ts'
import { exists, realPath } from '../policy/read-file.ts'
import { writeNewFile } from '../write.ts'
import type { Request } from './commands.ts'
import { print } from './output.ts'

const template = `#:schema ./policy.schema.json
# What a read-only agent may do, on top of dtree's built-in tables.
# \`dtree-guard list\` shows the result, and \`dtree-guard test\` judges the examples.
version = 1

[deny.paths]
".env" = "it holds secrets"

[commands.cat]
examples = { refuse = ["cat .env"] }

# [deny.commands]
# ps = "other processes are none of the agent's business"

# In a project's file, a table like this one applies after \`dtree-guard trust\`.
# [commands."kubectl get"]
# switches = ["-A", "--all-namespaces"]
# values = { "-n" = "name", "-o" = ["wide", "name"] }
# operands = [["pods", "deployments"], "name..."]
# refuse = { "--watch" = "it never ends" }
# examples = { allow = ["kubectl get -n web pods"], refuse = ["kubectl get secrets"] }
`

export function run({ user, cwd = '.' }: Request): number {
  const context = machineContext(cwd)
  const path = user ? userFile() : join(searchUpward(context).repository ?? context.cwd, projectFile)
  if (exists(path, context)) throw new Error(`${path} already exists`)
  const folder = realPath(dirname(path), context)
  const schema = join(folder, 'policy.schema.json')
  mkdirSync(folder, { recursive: true })
  writeNewFile(path, template)
  if (!exists(schema, context)) writeNewFile(schema, jsonSchema())
  print([`Wrote ${path}`, 'Edit it, then run: dtree-guard test'])
  return 0
}
