import type { Context } from '../context.ts'
import { builtinDenials, builtinTables } from './builtin.ts'
import type { Policy } from './policy.ts'

export function builtinPolicy(): Policy {
  return {
    tables: new Map(builtinTables),
    deniedCommands: new Map(builtinDenials),
    deniedPaths: [],
    deniedTools: new Map(),
  }
}

export async function loadPolicy(_context: Context, _policyFile?: string): Promise<Policy> {
  return builtinPolicy()
}
