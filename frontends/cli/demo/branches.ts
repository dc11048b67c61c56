import type { Reply, Report } from '../../../core/session.ts'
import { afterSqlite } from './decisions.ts'
import { cite } from './repository.ts'

/** What a fork runs, one command a round, and what it then reports. */
export type Branch = { commands: string[]; report: Report }

export const bash = (command: string): Reply['tools'] => [{ name: 'Bash', input: { command } }]

const twoReplicas = cite('deploy/compose.yml', 'replicas: 2', 'two containers run at once')
const readOnlyDisk = cite('deploy/compose.yml', 'read_only: true', 'the app cannot write to its disk')
const writeOnRead = cite('src/store.js', 'link.clicks += 1', 'every redirect is also a write')
const load = cite('README.md', '30 redirects a second', 'the load is small')

export const branches: Record<string, Branch> = {
  SQLite: {
    commands: ['grep -rn store.js src test', 'cat src/server.js', 'cat deploy/compose.yml'],
    report: {
      outcome: 'The code change is small, but the deploy must change too: it runs two replicas on read-only disks.',
      steps: ['Add better-sqlite3', 'Rewrite save and follow as SQL', 'Give the containers a volume'],
      changes: [
        { path: 'src/store.js', what: 'replace the Map with two statements' },
        { path: 'deploy/compose.yml', what: 'mount a volume at /data' },
      ],
      evidence: [
        twoReplicas,
        readOnlyDisk,
        cite('src/server.js', 'const url = follow(', 'callers can stay as they are'),
      ],
      risks: ['With a file each, a link would work on one replica only'],
      unknowns: ['Whether both replicas run on one host'],
      reversible: 'yes',
      next: afterSqlite,
    },
  },
  Postgres: {
    // The second command is there to show a refusal by the guard.
    commands: ['cat package.json', 'npm install pg', 'grep -rn -e follow -e save src test', 'cat deploy/compose.yml'],
    report: {
      outcome: 'It suits the two replicas, but the store turns async, so both routes and the test change with it.',
      steps: ['Add a db service and pg', 'Create the links table', 'Make the store async', 'Await it in each caller'],
      changes: [
        { path: 'src/store.js', what: 'query through a pool' },
        { path: 'src/server.js', what: 'await the store in both routes' },
        { path: 'test/store.test.js', what: 'start a database first' },
        { path: 'deploy/compose.yml', what: 'add a db service with a volume' },
      ],
      evidence: [twoReplicas, cite('src/server.js', 'const url = follow(', 'this caller expects no promise')],
      risks: ['Every redirect fails while the database is down'],
      unknowns: ['Who would run backups and upgrades'],
      reversible: 'costly',
      next: null,
    },
  },
  'JSON file': {
    commands: ['grep -n clicks src/store.js', 'cat README.md deploy/compose.yml'],
    report: {
      outcome: 'It would lose links: each replica keeps its own Map, and would overwrite the file of the other.',
      steps: ['Load the file at start', 'Write it after each change', 'Give the containers a volume'],
      changes: [
        { path: 'src/store.js', what: 'load and write links.json' },
        { path: 'deploy/compose.yml', what: 'mount a volume at /data' },
      ],
      evidence: [twoReplicas, writeOnRead, load],
      risks: ['The last replica to write wins', 'All 4,000 links are rewritten on every click'],
      unknowns: ['Whether anyone reads the click counts'],
      reversible: 'yes',
      next: null,
    },
  },
  'Shared volume': {
    commands: ['grep -n -A 4 web deploy/compose.yml', 'grep -rn clicks src', 'cat README.md'],
    report: {
      outcome: 'Both replicas see every link. They take turns to write, which this load allows with room to spare.',
      steps: ['Mount one named volume', 'Turn on WAL mode', 'Set a busy timeout'],
      changes: [
        { path: 'deploy/compose.yml', what: 'add the volume' },
        { path: 'src/store.js', what: 'set two pragmas' },
      ],
      evidence: [writeOnRead, load],
      risks: ['WAL mode does not work on a network file system'],
      unknowns: ['Whether the volume is backed up'],
      reversible: 'yes',
      next: null,
    },
  },
  'One replica': {
    commands: ['grep -rn replicas deploy', 'cat README.md'],
    report: {
      outcome: 'One container carries this load easily, but links are down for a few seconds on each deploy.',
      steps: ['Set replicas to 1', 'Mount a volume'],
      changes: [{ path: 'deploy/compose.yml', what: 'one replica, with a volume' }],
      evidence: [twoReplicas, load],
      risks: ['A crash takes every link down until the restart'],
      unknowns: ['Why there are two replicas today'],
      reversible: 'yes',
      next: null,
    },
  },
}

/** For an answer that the script has never heard of: it says so, and reports what holds for any store. */
export function unscriptedBranch(label: string): Branch {
  return {
    commands: ['cat src/store.js', 'cat deploy/compose.yml'],
    report: {
      outcome: `The script does not cover "${label}". Any store here must serve two replicas and a write on every redirect.`,
      steps: ['Put the new store behind save and follow', 'Make it reachable from both replicas'],
      changes: [{ path: 'src/store.js', what: 'replace the Map' }],
      evidence: [twoReplicas, writeOnRead],
      risks: [],
      unknowns: ['Everything particular to this answer, which a real model would look into'],
      reversible: 'yes',
      next: null,
    },
  }
}
