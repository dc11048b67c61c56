import { homedir } from 'node:os'
import { join } from 'node:path'

const MAX_NAME_LENGTH = 200

/** Claude Code's own folder of settings, plugins and transcripts. */
export function hostConfigFolder(env: NodeJS.ProcessEnv): string {
  return env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude')
}

/** Where Claude Code keeps the transcripts of a directory, given by its real path. */
export function transcriptFolder(directory: string, env: NodeJS.ProcessEnv): string {
  return join(hostConfigFolder(env), 'projects', folderName(directory))
}

/** `/a/b` and `/a-b` share a folder. `recorded` is a record's cwd, which a `cd` may have moved further down. */
export function belongsToNamesake(recorded: string, directory: string): boolean {
  const started = recorded.slice(0, directory.length)
  return started !== directory && folderName(started) === folderName(directory)
}

function folderName(directory: string): string {
  const name = directory.replace(/[^A-Za-z0-9]/g, '-')
  return name.length <= MAX_NAME_LENGTH ? name : `${name.slice(0, MAX_NAME_LENGTH)}-${hash(directory)}`
}

/** As Claude Code hashes a long name: Java's string hash, in base 36. */
function hash(text: string): string {
  const value = text.split('').reduce((sum, unit) => (sum * 31 + unit.charCodeAt(0)) | 0, 0)
  return Math.abs(value).toString(36)
}
