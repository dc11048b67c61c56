import { realpathSync } from 'node:fs'

/** The words that start this dtree-guard whatever PATH holds. The build of the single file replaces this module. */
export function ownCommand(): string[] {
  return [process.execPath, realpathSync(process.argv[1] as string)]
}
