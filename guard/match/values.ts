import { awkProblem } from '../languages/awk.ts'
import { gitFormatProblem, gitRefFormatProblem } from '../languages/git-format.ts'
import { jqProblem } from '../languages/jq.ts'
import { sedProblem } from '../languages/sed.ts'
import { checkPath, enter, unite } from '../paths/check.ts'
import { checkRevision } from '../paths/revision.ts'
import type { Scope, Shows } from '../paths/scope.ts'
import type { ValueTypeName } from '../rules/names.ts'
import type { ValueType } from '../rules/schema.ts'
import type { Word } from '../shell/word.ts'
import { pointingAt, refuse, show } from '../verdict.ts'

type Check = (text: string, scope: Scope) => unknown

function shaped(pattern: RegExp, expected: string): Check {
  return text => pattern.test(text) || refuse({ code: 'value', reason: `${show(text)} is not ${expected}` })
}

function shapedPath(pattern: RegExp, expected: string, shows?: Shows): Check {
  const checkShape = shaped(pattern, expected)
  return (text, scope) => checkShape(text, scope) && checkPath(text, { ...scope, shows: shows ?? scope.shows })
}

function script(problem: (text: string) => string | undefined): Check {
  return text => {
    const reason = problem(text)
    if (reason) refuse({ code: 'script', reason })
  }
}

const checks = {
  text: () => {},
  pattern: () => {},
  name: shaped(/^\w[\w.+@-]*$/, 'a plain name'),
  count: shaped(/^[+-]?\d{1,18}(?:[bkKmMgGT]|[kKMGT]i?B)?$/, 'a count'),
  path: checkPath,
  // tail, sort and their relatives still take +5f as a flag.
  'plain-path': shapedPath(/^(?!\+)/, 'a plain path; write ./ before it'),
  // For parsers that take a value with a dash as a flag after all, and drop the = of -f=FILE.
  undashed: shaped(/^(?!-.)/s, 'a value that starts without a dash'),
  'undashed-path': shapedPath(/^(?!=|-.)/s, 'a plain path; write ./ before it'),
  // tar takes host:file as a remote archive, and unzip expands wildcards itself.
  archive: shapedPath(/^[^:*?[\\]+$/, 'the name of one local archive', 'summary'),
  // awk takes NAME=VALUE as an assignment, and gawk takes /inet/... as a socket.
  'awk-path': shapedPath(/^(?!\/inet|[\w:]+=)/, 'a plain file for awk; set a variable with -v NAME=VALUE'),
  // binutils read more flags from @FILE.
  'object-path': shapedPath(/^(?!@)/, 'a plain path; write ./ before it'),
  directory: (text, scope) => {
    scope.directories = unite(scope.directories, enter(text, { ...scope, shows: 'summary' }))
  },
  revision: checkRevision,
  'date-format': shaped(/^\+/, 'a format that starts with +; any other operand sets the clock'),
  // TZ="FILE" in a date opens that file, and old BSD date sets the kernel's summer time from -d NUMBER.
  date: shaped(/^(?! *[+-]?\d+$)[\w @:,./+-]+$/, 'a date such as 2024-01-31, @1700000000 or "2 days ago"'),
  offset: shaped(/^[+-]?(?:0x[\da-fA-F]{1,16}|\d{1,18}[bkKmMgG]?)$/, 'a decimal or 0x number'),
  // A host or service name would be looked up.
  port: shaped(/^[46]?(?:tcp|udp)?(?::\d[\d,-]*)?$/i, 'a protocol or port such as TCP or :3000'),
  'awk-assignment': shaped(/^(?:[a-z]\w*|[A-Z]|O?[FR]S)=/, 'NAME=VALUE with a lower-case name, FS, OFS, RS or ORS'),
  // %n assigns to a variable, and zsh evaluates the argument of %d as arithmetic, which can run a command.
  // It also reads \u0025 as a %, so the only escapes by number are \0 and \033.
  'printf-format': shaped(
    /^(?:[^%\\]|\\(?:[^%uUx\d]|033|0(?!\d))|%%|%-?\d{0,3}(?:\.\d{1,3})?[sb])*$/,
    'a format with only %s, %b and escapes such as \\n',
  ),
  // `git tag -n-1 x` creates x, and so does a count that overflows to -1.
  'small-count': shaped(/^\d{1,6}$/, 'a count from 0 to 999999'),
  // A bare word may be a subcommand that writes, in this git or a later one: `git config edit`, `git reflog drop`.
  'config-key': shaped(/^[\w-]+\../, 'a key such as user.name'),
  'reflog-name': shapedPath(/^(?:main|master|develop|stash|(?![a-z-]+$)[^:]+)$/, 'plainly the name of a ref'),
  'git-format': script(gitFormatProblem),
  'git-ref-format': script(gitRefFormatProblem),
  sed: script(sedProblem),
  awk: script(awkProblem),
  jq: script(jqProblem),
} satisfies Record<ValueTypeName, Check>

export function checkValue(type: ValueType, { text, span }: Word, scope: Scope): void {
  pointingAt(span, () => {
    if (!Array.isArray(type)) checks[type](text, scope)
    else if (!type.includes(text)) refuse({ code: 'value', reason: `${show(text)} is not one of: ${type.join(', ')}` })
  })
}
