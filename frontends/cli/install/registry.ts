import { execa } from 'execa'
import * as z from 'zod'
import { UserError } from '../../../core/session.ts'

export const marketplace = 'dtree'
export const pluginId = `decision-tree@${marketplace}`

const plugins = z.array(
  z.object({
    id: z.string(),
    enabled: z.boolean(),
    installPath: z.string().optional(),
    /** Set where Claude Code loads the plugin in place, and not from its cache. */
    readFromFolder: z.string().optional(),
    errors: z.array(z.unknown()).optional(),
  }),
)
const marketplaces = z.array(z.object({ name: z.string() }))

/** Runs `claude plugin`, with no input, so that it cannot ask anything. */
export async function claudePlugin(host: string, ...args: string[]): Promise<string> {
  const { failed, stdout, stderr, shortMessage } = await execa(host, ['plugin', ...args], {
    reject: false,
    stdin: 'ignore',
    timeout: 120_000,
  })
  if (!failed) return stdout
  const why = (stderr.trim() || stdout.trim() || shortMessage || '').split('\n').at(-1)
  throw new UserError(`claude plugin ${args.join(' ')} failed: ${why}`)
}

export async function installedPlugin(host: string): Promise<z.infer<typeof plugins>[number] | undefined> {
  return (await list(host, plugins)).find(({ id }) => id === pluginId)
}

export async function hasMarketplace(host: string): Promise<boolean> {
  return (await list(host, marketplaces, 'marketplace')).some(({ name }) => name === marketplace)
}

async function list<T>(host: string, schema: z.ZodType<T>, ...of: string[]): Promise<T> {
  const output = await claudePlugin(host, ...of, 'list', '--json')
  try {
    return schema.parse(JSON.parse(output))
  } catch {
    throw new UserError(
      `The output of claude plugin ${[...of, 'list'].join(' ')} --json was not understood. Update dtree.`,
    )
  }
}
