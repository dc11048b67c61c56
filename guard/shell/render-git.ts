/** Each of these can name a file to append to. */
const traces = ['', '_SETUP', '_PERFORMANCE', '_REFS', '_PACK_ACCESS', '_FSMONITOR', '_WORKING_TREE_ENCODING']

const environment = [
  ...traces.map(suffix => `-uGIT_TRACE${suffix}`),
  // trace2 reads its targets from the configuration before git looks at -c.
  ...['', '_EVENT', '_PERF'].map(suffix => `GIT_TRACE2${suffix}=0`),
  'GIT_PAGER=cat',
  'GIT_OPTIONAL_LOCKS=0',
  'GIT_NO_LAZY_FETCH=1',
  'GIT_ALLOW_PROTOCOL=',
]

const always = ['core.fsmonitor=false', 'safe.bareRepository=explicit']
const forLogs = ['log.showSignature=false', 'format.pretty=medium', 'log.diffMerges=separate', 'diff.submodule=short']
/** branch.sort and tag.sort can ask for signatures, and -c only adds to them. So gpg is made unstartable instead. */
const noGpg = ['gpg.program=', 'gpg.x509.program=', 'gpg.ssh.program=']
/** To find dirt in a submodule git starts `git status` there, with filters that we have not listed. This stops it. */
const noNestedStatus = 'status.short=dtree-guard does not look inside submodules'

// The scripts are constants for any POSIX sh. $1 counts the options that stand before the subcommand in the rest.

/** `ask WORDS "$@"` runs `git WORDS` in the repository that the command will use. */
const ask = [
  // Where sh is bash, it inherits exported functions.
  'unset -f git mktemp cp rm',
  'set -f',
  'n=$1',
  'shift',
  'ask() { q=$1; shift; i=0; for w do [ $((i+=1)) -gt $n ] || set -- "$@" "$w"; done; shift $i; git "$@" $q; }',
]

/**
 * diff and describe refresh the index whatever GIT_OPTIONAL_LOCKS says. They get a copy that is already locked, so
 * they write nothing: no shared index beside the real one, and no hook after it. -p keeps the time by which git
 * tells a file that changed just after it was staged. Outside a repository there is no index to copy.
 */
const copyIndex = [
  'f=$(ask "rev-parse --path-format=absolute --git-path index" "$@" 2>/dev/null)',
  't=$(mktemp -d "${TMPDIR:-/tmp}/dtree.XXXXXX") || exit 128',
  'case $t in /*) ;; *) t=$PWD/$t; esac',
  'trap "rm -rf \\"\\$t\\"" EXIT',
  'trap "exit 128" HUP INT TERM',
  'if [ -e "$f" ]; then cp -p "$f" "$t/index" || exit 128; fi',
  'true >"$t/index.lock" || exit 128',
  'export GIT_INDEX_FILE="$t/index"',
]

/**
 * Empties each configured driver: git skips an empty filter, and stops at any other. A name holds any byte but a
 * newline, and only --config-env takes one with "=" in it. Using that flag always also stops a git too old for all this.
 */
const emptyDrivers = [
  'keys=$(ask "config --list --name-only" "$@") || exit 128',
  'export DTREE_EMPTY=',
  'IFS=$(printf "\\n.")',
  'IFS=${IFS%.}',
  'for k in filter.dtree.clean $keys; do case $k in ' +
    'filter.*.*|diff.external|diff.*.command|diff.*.textconv|merge.*.driver) ' +
    'set -- "--config-env=$k=DTREE_EMPTY" "$@"; esac; done',
]

const withoutDrivers = [...ask, ...emptyDrivers, 'exec git "$@"'].join('; ')
const withoutDriversOrIndex = [...ask, ...copyIndex, ...emptyDrivers, 'git "$@"'].join('; ')

type Plan = { settings: string[]; script?: string }

const noHooks = 'core.hooksPath=/dev/null'
/** For any subcommand that is not named below, such as one that a team has added. */
const everything: Plan = {
  settings: [...always, ...forLogs, ...noGpg, noHooks, noNestedStatus],
  script: withoutDriversOrIndex,
}

const plans: [subcommands: string, plan: Plan][] = [
  // config would print our settings as the user's.
  ['config version', { settings: [] }],
  ['rev-parse merge-base show-ref symbolic-ref name-rev check-ref-format show-branch cherry', { settings: always }],
  ['ls-tree cat-file count-objects grep check-ignore check-attr remote', { settings: always }],
  ['branch tag for-each-ref', { settings: [...always, ...noGpg] }],
  ['log show reflog rev-list shortlog diff-tree', { settings: [...always, ...forLogs] }],
  // These compare files in the work tree, which runs filters.
  ['status', { settings: [...always, noHooks, 'status.submoduleSummary=false'], script: withoutDrivers }],
  ['blame annotate ls-files hash-object', { settings: always, script: withoutDrivers }],
  ['diff', { ...everything, settings: [...always, noHooks, 'diff.submodule=short'] }],
]

const takesValue = /^(?:-[Cc]|--(?:git-dir|work-tree|namespace|config-env|attr-source|super-prefix|shallow-file))$/

/** The arguments for env(1) that run this git command with its configurable helpers switched off. */
export function hardenGit([, ...words]: string[]): string[] {
  let subcommandAt = 0
  for (let word = words[0]; word?.startsWith('-'); word = words[subcommandAt]) {
    subcommandAt += takesValue.test(word) ? 2 : 1
  }
  const subcommand = words[subcommandAt] ?? 'version'
  const { settings, script } = plans.find(([names]) => names.split(' ').includes(subcommand))?.[1] ?? everything
  const options = settings.flatMap(setting => ['-c', setting])
  if (!script) return [...environment, 'git', ...options, ...words]
  // With GIT_CONFIG set, `git config` would list another file than the ones that the command reads.
  const unset = ['-uGIT_CONFIG', '-uGIT_EXTERNAL_DIFF']
  const shell = ['/bin/sh', '-c', script, 'git', String(options.length + subcommandAt)]
  return [...unset, ...environment, ...shell, ...options, ...words]
}
