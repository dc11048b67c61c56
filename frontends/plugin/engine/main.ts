import { createInterface } from 'node:readline'
import { createBirpc } from 'birpc'
import { optionsSchema } from '../../../core/session.ts'
import { type EngineCalls, type ModCalls, protocolVersion, serialize } from '../protocol.ts'
import { engineCalls } from './calls.ts'

function quit(message: string): never {
  console.error(message)
  process.exit(1)
}

const [version, optionsJson = '{}'] = process.argv.slice(2)
if (version !== String(protocolVersion)) quit('The plugin and dtree are from different releases.')
const options = optionsSchema.safeParse(JSON.parse(optionsJson))
const issue = options.error?.issues[0]
if (!options.data)
  quit(`The plugin option ${issue?.path.join('.')} is wrong (${issue?.message}): change it in /config.`)

const input = createInterface({ input: process.stdin })
const calls = {} as EngineCalls
const mod = createBirpc<ModCalls, EngineCalls>(calls, {
  post: line => process.stdout.write(line),
  on: receive => input.on('line', receive),
  serialize,
  deserialize: JSON.parse,
  timeout: -1,
})
Object.assign(calls, engineCalls(mod, options.data))

function leave(): void {
  // A model call that was made through the mod can no longer be answered, and must not keep this process.
  mod.$close()
  void calls.leave().finally(() => process.exit(0))
}

input.on('close', leave)
process.stdout.on('error', leave)
for (const signal of ['SIGTERM', 'SIGHUP', 'SIGINT']) process.on(signal, leave)
