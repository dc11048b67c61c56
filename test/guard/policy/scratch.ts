import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { execa, type Options } from 'execa'
import { onTestFinished, vi } from 'vitest'

export const cli = fileURLToPath(new URL('../../../dist/dtree-guard.cjs', import.meta.url))

export const paths = {
  organisation: 'organisation.toml',
  user: 'config/dtree/policy.toml',
  project: 'project/.dtree/policy.toml',
  pins: 'state/dtree/trust.toml',
  log: 'state/dtree/verdicts.jsonl',
}

export const allowTool = '[commands.mytool]\nswitches = ["-a"]\noperands = "path"\n'

/** A user with a repository, for this process and for the built command. File names start from the scratch root. */
export function scratch(files: Record<string, string | Uint8Array> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'dtree-policy-')))
  const at = (path: string): string => join(root, path)
  const write = (path: string, content: string | Uint8Array): string => {
    mkdirSync(dirname(at(path)), { recursive: true })
    writeFileSync(at(path), content)
    return at(path)
  }
  for (const [path, content] of Object.entries({ 'project/.git/HEAD': '', ...files })) write(path, content)
  const env = {
    PATH: process.env.PATH ?? '',
    HOME: at('home'),
    XDG_CONFIG_HOME: at('config'),
    XDG_STATE_HOME: at('state'),
    DTREE_ORGANISATION_POLICY: paths.organisation in files ? at(paths.organisation) : '',
  }
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
  onTestFinished(() => {
    vi.unstubAllEnvs()
    rmSync(root, { recursive: true, force: true })
  })
  const cwd = at('project')
  const run = (args: string[], options: Pick<Options, 'cwd' | 'env' | 'input'> = {}) =>
    execa(process.execPath, [cli, ...args], {
      cwd,
      ...options,
      env: { ...env, ...options.env },
      extendEnv: false,
      reject: false,
    })
  return { at, write, env, cwd, run }
}
