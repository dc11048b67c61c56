import { homedir } from 'node:os'
import { join, relative, resolve } from 'node:path'
import type { DecisionRecord } from './record.ts'
import { repositoryRoot } from './repository.ts'

/** What a file holds, or is to hold, is kept to the letter. */
const exactFields = ['quote', 'before', 'after']

/** The record with each path from the top of its repository, so that it reads the same in every clone. */
export function withPortablePaths(record: DecisionRecord): DecisionRecord {
  const { directory } = record
  const root = repositoryRoot(directory)
  const inProse = (text: string): string => renamed(renamed(text, root, '', '.'), homedir(), '~/', '~')
  const path = (named: string): string => inProse(named.startsWith('~/') ? named : resolve(directory, named))
  const below = relative(root, directory)
  const diff = (text: string): string =>
    text.replace(/^--- .*\n\+\+\+ .*/, names => names.replace(/(?<=^\S+ "?[ab]\/)[^"\n]+/gm, name => join(below, name)))
  return JSON.parse(JSON.stringify(record), (field, value) => {
    if (field === 'changedFiles') return value.map(path)
    if (typeof value !== 'string' || exactFields.includes(field)) return value
    if (field === 'path') return path(value)
    return field === 'diff' ? diff(value) : inProse(value)
  })
}

/** Puts `start` for `folder/` where a path goes on below it, and `whole` where it ends there. */
function renamed(text: string, folder: string, start: string, whole: string): string {
  if (folder.length < 2) return text
  const literal = folder.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  const named = new RegExp(`(?<![\\w.-])${literal}(?:(/)(?=[^\\s])|(?![\\w-]|\\.\\w))`, 'g')
  return text.replace(named, (_, slash) => (slash ? start : whole))
}
