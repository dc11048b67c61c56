import * as z from 'zod'
import { policySchema } from '../rules/schema.ts'

/** The text of policies/policy.schema.json. Draft 7, since TOML editors read no later one. */
export function jsonSchema(): string {
  const schema = z.toJSONSchema(policySchema, { target: 'draft-7', reused: 'ref' })
  return `${JSON.stringify({ title: 'dtree policy', ...schema }, null, 2)}\n`
}
