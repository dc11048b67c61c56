// The names that a policy file may use. They are apart from the schema, so that a plain check need not load zod.

export const toolNames = ['Bash', 'Read', 'LSP', 'Grep', 'Glob', 'ToolSearch'] as const

/** guard/match/values.ts says what each accepts. */
export const valueTypeNames = [
  'text',
  'pattern',
  'name',
  'count',
  'path',
  'plain-path',
  'undashed',
  'undashed-path',
  'archive',
  'awk-path',
  'object-path',
  'directory',
  'revision',
  'date-format',
  'date',
  'offset',
  'port',
  'awk-assignment',
  'printf-format',
  'small-count',
  'config-key',
  'reflog-name',
  'git-format',
  'git-ref-format',
  'sed',
  'awk',
  'jq',
] as const

export const packNames = ['secrets'] as const

export type ToolName = (typeof toolNames)[number]
export type ValueTypeName = (typeof valueTypeNames)[number]
export type PackName = (typeof packNames)[number]
