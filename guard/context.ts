/** All that the deciding code knows of the machine. It does no I/O of its own. */
export type Context = {
  /** Absolute. */
  cwd: string
  home: string
  /** As in `process.platform`. Not its type, so that a user of our types needs none for Node. */
  platform: string
  /** The target of the symlink at this absolute path, or undefined for anything else. Throws when it cannot tell. */
  readLink: (path: string) => string | undefined
}
