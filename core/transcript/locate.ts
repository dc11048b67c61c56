import { readdirSync, realpathSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../errors.ts'
import { belongsToNamesake, transcriptFolder } from './folder.ts'
import { isOurFork } from './mark.ts'
import { recordsBackwards } from './record.ts'
import { roleOf } from './role.ts'
import { readTitle } from './title.ts'

/** `modifiedAt` is in milliseconds since 1970. */
export type Conversation = { session: string; path: string; title: string; modifiedAt: number }
type TranscriptFile = Omit<Conversation, 'title'>

const SESSION_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i

/** The conversations held in a directory, newest first, without dtree's own forks. */
export function listConversations(cwd: string, env = process.env): Conversation[] {
  return [...transcriptsIn(cwd, env)].map(withTitle)
}

/** The conversation with this id, or the latest one. */
export function findConversation(cwd: string, session?: string, env = process.env): Conversation {
  return withTitle(findTranscript(cwd, session, env))
}

export function findTranscript(cwd: string, session?: string, env = process.env): TranscriptFile {
  if (session === undefined) {
    for (const file of transcriptsIn(cwd, env)) return file
    throw new UserError(`No Claude Code conversation in ${cwd}. Run claude here first, or go to the directory of one.`)
  }
  if (!SESSION_ID.test(session)) {
    throw new UserError(`${JSON.stringify(session)} is not a session id. Copy the id from /status in Claude Code.`)
  }
  const directory = realDirectory(cwd)
  const file = transcriptFile(transcriptFolder(directory, env), session.toLowerCase())
  if (file && hasMessagesFrom(file.path, directory)) return file
  throw new UserError(
    `No conversation ${session} in ${cwd}. Go to its directory, or omit --session for the latest here.`,
  )
}

function withTitle(file: TranscriptFile): Conversation {
  return { ...file, title: readTitle(file.path) }
}

function* transcriptsIn(cwd: string, env: NodeJS.ProcessEnv): Generator<TranscriptFile> {
  const directory = realDirectory(cwd)
  const folder = transcriptFolder(directory, env)
  const files = sessionsIn(folder).flatMap(session => transcriptFile(folder, session) ?? [])
  for (const file of files.sort((a, b) => b.modifiedAt - a.modifiedAt)) {
    if (hasMessagesFrom(file.path, directory) && !isOurFork(file.path)) yield file
  }
}

function hasMessagesFrom(path: string, directory: string): boolean {
  for (const record of recordsBackwards(path)) {
    if (['prompt', 'reply'].includes(roleOf(record))) return !belongsToNamesake(record.cwd ?? directory, directory)
  }
  return false
}

function transcriptFile(folder: string, session: string): TranscriptFile | undefined {
  const path = join(folder, `${session}.jsonl`)
  const stats = ifPresent(path, () => statSync(path))
  return stats?.isFile() ? { session, path, modifiedAt: stats.mtimeMs } : undefined
}

function sessionsIn(folder: string): string[] {
  return (ifPresent(folder, () => readdirSync(folder)) ?? [])
    .filter(name => name.endsWith('.jsonl'))
    .map(name => name.slice(0, -'.jsonl'.length))
    .filter(name => SESSION_ID.test(name))
}

function realDirectory(cwd: string): string {
  return ifPresent(cwd, () => realpathSync.native(cwd)) ?? cwd
}

function ifPresent<Value>(path: string, read: () => Value): Value | undefined {
  try {
    return read()
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'ENOENT') return undefined
    throw new UserError(`Cannot read ${path} (${code}). Check its permissions and CLAUDE_CONFIG_DIR.`)
  }
}
