const environment = ['GIT_PAGER=cat', 'GIT_OPTIONAL_LOCKS=0']
const settings = ['core.fsmonitor=false', 'core.hooksPath=/dev/null']

/** The arguments for env(1) that run this git command with its configurable helpers switched off. */
export function hardenGit(words: string[]): string[] {
  return [...environment, 'git', ...settings.flatMap(setting => ['-c', setting]), ...words.slice(1)]
}
