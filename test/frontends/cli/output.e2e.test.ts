import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startLab } from '../../support/lab.ts'
import { has } from '../../support/programs.ts'
import { files, story } from '../../support/story.ts'

const commands = [
  'dtree --version',
  'dtree list --help',
  'dtree explain',
  'dtree explore a --json',
  'dtree list',
  'dtree show',
  'dtree export',
  'dtree clean --dry-run',
  'dtree save',
  'dtree audit --json',
  'dtree doctor',
  'dtree uninstall',
  'dtree-guard --help',
  'dtree-guard check ls',
  'dtree-guard check --json rm',
  'dtree-guard list',
  'dtree-guard log',
  'dtree-guard log --json',
  'dtree-guard replay',
  'dtree-guard hook',
]

test.skipIf(!existsSync('/dev/full') || !has('bwrap'))(
  'output that cannot be written is an error, and loses nothing',
  async () => {
    const lab = await startLab({ script: story(), files })
    await lab.converse('go')
    const failure = (command: string, code: string) => ({
      command,
      exitCode: command.startsWith('dtree-guard') ? 2 : 1,
      stderr: expect.stringMatching(new RegExp(`output is incomplete: .*${code}.*$`)),
    })
    const sh = async (command: string, script: string) => {
      const { exitCode, stderr } = await lab.run('sh', ['-c', script])
      return { command, exitCode, stderr }
    }
    for (const command of commands)
      expect(await sh(command, `${command} >/dev/full`)).toEqual(failure(command, 'ENOSPC'))

    await lab.run('mkfifo', ['pipe'])
    for (const command of ['dtree export', 'dtree-guard list']) {
      // Descriptor 4 is a pipe whose only reader has closed it.
      expect(await sh(command, `exec 3<>pipe 4>pipe 3<&-; ${command} >&4`)).toEqual(failure(command, 'EPIPE'))
    }

    const disk = join(lab.project, 'disk')
    mkdirSync(disk)
    const script = `
    echo old >disk/old.md; echo start >disk/part.md; cat /dev/zero >disk/filler 2>/dev/null
    dtree export --json >>disk/part.md; echo $?
    dtree export -o disk/old.md --force; echo $?
    dtree export -o disk/new.md; echo $?
    XDG_CONFIG_HOME=$PWD/disk dtree-guard init --user; echo $?
    cat disk/old.md; find disk -type f | sort`
    const small = ['--dev-bind', '/', '/', '--size', '65536', '--tmpfs', disk]
    await lab.run('dtree', ['explore', 'all'])
    const { stdout, stderr } = await lab.run('bwrap', [...small, 'sh', '-c', script])
    expect(stdout.split('\n').join(' ')).toBe('1 1 1 2 old disk/filler disk/old.md disk/part.md')
    expect(stderr.match(/no space left/g)).toHaveLength(4)
  },
)
