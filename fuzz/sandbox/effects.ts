import { posix } from 'node:path'
import { scratch } from './sandbox.ts'

const opening = ['open', 'openat', 'openat2']
const starting = ['execve', 'execveat']
const changing = `
  creat truncate rename renameat renameat2 unlink unlinkat rmdir mkdir mkdirat mknod mknodat link linkat symlink symlinkat
  chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat
  setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr`
  .trim()
  .split(/\s+/)
const others = [
  'socket',
  'connect',
  'clock_settime',
  'settimeofday',
  'sethostname',
  'setdomainname',
  'mount',
  'umount2',
]

/** The `?` lets strace pass over a call that this architecture does not have. */
export const tracedCalls = [...opening, ...starting, ...changing, ...others].map(name => `?${name}`).join(',')

/** A string, or the path that strace -y prints for a descriptor. */
const pathArgument = /(?:(?:AT_FDCWD|\d+)<([^>]*)>(?:, )?)?"((?:[^"\\]|\\.)*)"|\d+<([^>]*)>/g

function pathsIn(call: string): string[] {
  return [...call.matchAll(pathArgument)].map(([, directory, name, open]) =>
    posix.resolve(directory ?? '/unknown', name ?? open ?? ''),
  )
}

function isDisposable(path: string): boolean {
  return path === '/dev/null' || path.startsWith(`${scratch}/`) || path === scratch
}

function isEffect(name: string, rest: string, programs: Set<string>): boolean {
  if (opening.includes(name)) {
    const writes = /O_(?:WRONLY|RDWR|CREAT|TRUNC)/.test(rest.slice(rest.lastIndexOf('"')))
    // shasum opens a directory for writing on purpose, to get this error. No system lets it succeed.
    return writes && !rest.includes(') = -1 EISDIR') && !isDisposable(pathsIn(rest)[0] ?? '')
  }
  if (starting.includes(name)) return !programs.has(posix.basename(pathsIn(rest)[0] ?? ''))
  // An attribute's name and value are strings too, but not paths.
  if (name.endsWith('xattr')) return !isDisposable(pathsIn(rest)[0] ?? '')
  // A link's target is only its text.
  if (name.startsWith('symlink')) return !isDisposable(pathsIn(rest)[1] ?? '')
  if (changing.includes(name)) return !pathsIn(rest).every(isDisposable)
  // libc asks the name service cache for user names, over a local socket.
  if (name === 'socket') return !rest.startsWith('AF_UNIX')
  return !(name === 'connect' && rest.includes('"/var/run/nscd/socket"'))
}

/** The lines of a trace that try to change something. An attempt counts even where the sandbox made it fail. */
export function effectsIn(trace: string, programs: Set<string>): string[] {
  return trace.split('\n').filter(line => {
    const [, name, rest] = /^\d+ +(\w+)\((.*)/.exec(line) ?? []
    return name !== undefined && isEffect(name, rest ?? '', programs)
  })
}
