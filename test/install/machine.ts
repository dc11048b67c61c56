import { cpSync, existsSync, realpathSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect } from 'vitest'
import { type Lab, startLab } from '../support/lab.ts'
import { which } from '../support/programs.ts'
import { files, story } from '../support/story.ts'

export type Machine = {
  lab: Lab
  /** A git repository of this checkout's files as they now are, with nothing installed or built. */
  clone: string
  /** npm's global prefix. */
  prefix: string
  env: Record<string, string>
  /** Resolves to its output, and fails the test if the program fails. */
  run(cwd: string, program: string, ...args: string[]): Promise<string>
}

const reachesRegistry = /^(?:NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|(?:HTTPS?|NO)_PROXY|npm_config_registry)$/i

/**
 * A new user with Node, its npm, git and Claude Code, and no dtree. Only npm's own settings and cache are shared.
 * `node` is the name on PATH of the Node to use.
 */
export async function newMachine(node = 'node'): Promise<Machine> {
  const lab = await startLab({ script: story(), files, proven: false })
  for (const command of ['dtree', 'dtree-guard', 'node']) rmSync(join(lab.bin, command))
  const nodeItself = realpathSync(which(node) ?? node)
  symlinkSync(nodeItself, join(lab.bin, 'node'))
  symlinkSync(join(nodeItself, '../npm'), join(lab.bin, 'npm'))
  const prefix = join(lab.root, 'global prefix')
  const env: Machine['env'] = { PATH: `${join(prefix, 'bin')}:${lab.env.PATH}`, NO_PROXY: '127.0.0.1' }
  for (const [name, value = ''] of Object.entries(process.env)) if (reachesRegistry.test(name)) env[name] = value
  for (const key of ['userconfig', 'globalconfig', 'cache']) {
    env[`npm_config_${key}`] = (await execa('npm', ['config', 'get', key])).stdout
  }
  const run: Machine['run'] = async (cwd, program, ...args) => {
    const { exitCode, stdout, stderr } = await lab.run(program, args, { cwd, env })
    expect(exitCode, `${program} ${args.join(' ')}\n${stdout}\n${stderr}`).toBe(0)
    return stdout
  }

  const clone = join(lab.root, 'clone')
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'])
  for (const file of stdout.split('\0').filter(existsSync))
    cpSync(file, join(clone, file), { recursive: true, verbatimSymlinks: true })
  await run(clone, 'git', 'init', '-q')
  await run(clone, 'git', 'add', '-A')
  await run(clone, 'git', '-c', 'user.name=Lab', '-c', 'user.email=lab@example.invalid', 'commit', '-qm', 'Start')
  return { lab, clone, prefix, env, run }
}
