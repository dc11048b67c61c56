import { dirname, join, resolve } from 'node:path'
import type { Context } from '../context.ts'
import { configDirectory } from '../xdg.ts'
import { exists, realPath } from './read-file.ts'

export type Origin = 'organisation' | 'user' | 'project' | '--policy'

/** `root` is where the file's relative denied paths start. */
export type Found = { origin: Origin; source: string; root: string }

export const projectFile = '.dtree/policy.toml'

export function userFile(): string {
  return join(configDirectory(), 'policy.toml')
}

/** The policy files that apply in `context.cwd`, lowest layer first. */
export function discover(context: Context, policy?: string, systemFile = '/etc/dtree/policy.toml'): Found[] {
  const { directories, repository } = searchUpward(context)
  // Every one on the way counts: were only the nearest read, a file in a subdirectory could drop the root's denials.
  const projects = directories
    .map((root): Found => ({ origin: 'project', source: join(root, projectFile), root }))
    .filter(({ source }) => exists(source, context))
  const root = repository ?? projects[0]?.root ?? context.cwd
  // The variable only stands in where the machine has no file, so it cannot switch one off.
  const organisation = exists(systemFile, context) ? systemFile : process.env.DTREE_ORGANISATION_POLICY
  const layer = (origin: Origin, path?: string): Found[] =>
    path === undefined ? [] : [{ origin, source: resolve(path), root }]
  return [
    ...layer('organisation', organisation || undefined),
    ...layer('user', exists(userFile(), context) ? userFile() : undefined),
    ...projects,
    ...layer('--policy', policy),
  ]
}

/** The repository that holds `context.cwd`, or else that folder. A repository of the whole home folder is no project. */
export function projectFolder(context: Context): string {
  const { repository } = searchUpward(context)
  const holdsHome = repository && join(realPath(context.home, context), '/').startsWith(join(repository, '/'))
  return repository && !holdsHome ? repository : realPath(context.cwd, context)
}

/** The directories from the repository's root down to the current one; from "/" where there is no repository. */
export function searchUpward(context: Context): { directories: string[]; repository?: string } {
  const directories: string[] = []
  for (let directory = realPath(context.cwd, context); ; directory = dirname(directory)) {
    directories.unshift(directory)
    // In a worktree or a submodule, .git is a file.
    if (exists(join(directory, '.git'), context)) return { directories, repository: directory }
    if (directory === dirname(directory)) return { directories }
  }
}
