// The files in this folder run before node_modules exists, so they are plain JavaScript and import only Node.
import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('../..', import.meta.url))

/** Runs npm in the checkout. Its output is shown only if it fails, and the process then ends. */
export function npm(doing, args) {
  console.error(`${doing}…`)
  // An outer `npm install -g` hands its settings down through the environment.
  const here = ['--global=false', '--location=project', '--dry-run=false', `--prefix=${root}`]
  const { npm_execpath: cli = '' } = process.env
  const [program, ...first] = cli.endsWith('npm-cli.js') ? [process.execPath, cli] : ['npm']
  const { status, error, stdout, stderr } = spawnSync(program, [...first, ...args, ...here], {
    cwd: root,
    encoding: 'utf8',
  })
  if (status === 0) return
  console.error(error?.message ?? `${stdout}${stderr}`.trim())
  console.error(`npm ${args[0]} failed in ${root}. Mend what it says above, then try again.`)
  process.exit(1)
}
