import { execa } from 'execa'
import { type Call, models } from './models.ts'

// Runs inside a namespace whose only network is its own loopback, so the model has to be started here too.

/** In `argv` and `env`, MODEL_URL stands for the model's address. */
export type Conversation = { agent: keyof typeof models; calls: Call[]; argv: string[]; cwd: string; env: object }

const sent = process.argv[2] as string
const { agent, calls }: Conversation = JSON.parse(sent)
const model = await models[agent](calls)
const { argv, cwd, env }: Conversation = JSON.parse(sent.replaceAll('MODEL_URL', model.url))
await execa(argv[0], argv.slice(1), { cwd, env, extendEnv: false, stdin: 'ignore', timeout: 300_000 })
process.stdout.write(JSON.stringify(model.told()), () => process.exit())
