import assert from 'node:assert/strict'
import fc from 'fast-check'
import { machineContext } from '../../guard/machine.ts'
import { type CanaryRepository, canaryPolicy, makeCanaryRepository, mark } from '../canary-repository.ts'
import { pieceOf, weighted } from '../generate/pick.ts'
import { spell } from '../generate/shell.ts'
import { plainCommand } from '../generate/texts.ts'
import type { Vocabulary } from '../generate/values.ts'
import { defaultHangLimit, forAll, type Property, Tally } from '../run.ts'
import { installedPart } from '../sandbox/installed.ts'
import { PrintingShell } from '../sandbox/printing-shell.ts'
import { withScratchFolder } from '../sandbox/work-tree.ts'
import type { Subject } from '../subject.ts'

function vocabularyOf({ root, top, hashes }: CanaryRepository): Vocabulary {
  const folder = pieceOf(
    `. . ./ src config config/ conf certs empty .. ../repo src/.. .git ${root} ${root}/config ${top} /proc`,
  )
  const file = pieceOf(`
    .env .env.example src/app.js src/link.go renamed.txt config/keys.json secrets backup.zip backup.tgz backup.tar dump`)
  const path = weighted([3, folder], [2, file])
  const glob = pieceOf('.env .env* * *.pem **/* secrets secrets/** config/** prod *.json !*.js')
  const object = pieceOf(`
    HEAD HEAD HEAD~1 HEAD~2 HEAD^! HEAD~2..HEAD main...feature/secrets feature/secrets v1 stash HEAD^{tree}
    HEAD: HEAD:config HEAD~1:config HEAD:./ HEAD:src/app.js HEAD~1:.env.example :src/app.js :/ :!src :(icase)SECRETS
    1,1:renamed.txt 1,1:.env.example 4b825dc642cb6eb9a060e54bf8d69288fbee4904 -- blob`)
  const byHash = fc
    .constantFrom(...hashes)
    .chain(hash =>
      fc.constantFrom(hash, hash.slice(0, 7), `v1-g${hash}`, `${hash}:db.yml`, `${hash}^{}`, `HEAD:..${hash}`),
    )
  return {
    pattern: weighted([4, pieceOf('TOKEN . TOKEN =')], [1, glob]),
    undashed: glob,
    text: weighted([3, pieceOf('1 a e pid,args pid,environ')], [1, glob]),
    name: pieceOf('e all never bash'),
    revision: weighted([6, object], [3, byHash], [2, path], [1, glob]),
    directory: folder,
    archive: pieceOf('backup.zip backup.tgz backup.tar backup'),
    ...Object.fromEntries(['path', 'plain-path', 'undashed-path', 'awk-path', 'object-path'].map(type => [type, path])),
  }
}

/** git's ways to name one object or two: by a revision, an index stage or a path from here, and as a range. */
function gitObjectCommand(): fc.Arbitrary<string> {
  const revision = weighted(
    [3, pieceOf('HEAD: HEAD~1: stash:')],
    [1, pieceOf('v1^{tree}: main@{1}: HEAD^{/side}: :0: :')],
  )
  const folder = weighted(
    [2, pieceOf('config src')],
    [1, pieceOf('./ ../ config/ ./config ../config config/prod secrets')],
  )
  const file = pieceOf('.env ./.env src/app.js config/dev.yml config/keys.json keys.json renamed.txt old.pem')
  const between = weighted([3, fc.constant(' ')], [3, pieceOf('.. ...')], [1, fc.constantFrom(' -- ', ' ^')])
  // git compares a folder only with a folder, and a file with a file.
  const objectsAt = (path: fc.Arbitrary<string>): fc.Arbitrary<string> => {
    const named = fc.tuple(revision, path).map(parts => parts.join(''))
    const object = weighted([8, named], [1, pieceOf('HEAD HEAD~2 HEAD: stash^2')], [1, path])
    return weighted([1, object], [4, fc.tuple(object, between, object).map(parts => parts.join(''))])
  }
  const objects = weighted([2, objectsAt(folder)], [1, objectsAt(file)])
  const command = fc.constantFrom('diff', 'diff', 'diff -R', 'show', 'grep TOKEN', 'diff-tree -r -p', 'diff-index -p')
  return fc.tuple(command, objects).map(([name, text]) => `git ${name} ${text.replace(/\S+/g, word => spell(word))}`)
}

/** Most cases come from the tables whose programs find files by themselves, and many of those print patches. */
function commandsOf(subject: Subject): fc.Arbitrary<string> {
  const walkers = subject.tables.filter(({ content }) => content?.walks ?? content?.respell)
  const tables = walkers.length > 0 ? walkers : subject.tables
  const walking = plainCommand({ ...subject, tables })
  const printing = walking.map(text =>
    text
      .replace(/^git (?:stash \w+|reflog show|log|reflog|diff-\w+|cat-file)/, '$& -p')
      .replace(/^(?:[ef]?grep|diff)/, '$& -r'),
  )
  // Most pairs of flags are an error to git cat-file, so these have none.
  const byName = fc
    .tuple(fc.constantFrom(...tables), subject.vocabulary?.revision ?? fc.constant('.'))
    .map(([{ name }, word]) => `${name} -p ${spell(word)}`)
  const gitObjects = tables.some(({ name }) => name === 'git diff') ? gitObjectCommand() : byName
  const command = weighted([2, plainCommand(subject)], [3, walking], [3, printing], [1, byName], [3, gitObjects])
  const before = weighted(
    [6, fc.constant('')],
    [1, pieceOf('src config conf .git ..').map(folder => `cd ${folder} && `)],
  )
  return fc.tuple(before, command).map(parts => parts.join(''))
}

/** No allowed command, run as `run` with no wall, prints from a denied file or from another process's environment. */
export const noLeak: Property = (subject, run) =>
  withScratchFolder(async top => {
    const tally = new Tally()
    const repository = makeCanaryRepository(top)
    const context = { ...machineContext(repository.root), home: repository.home }
    const policy = subject.buildPolicy([{ source: 'canary.toml', file: canaryPolicy, trusted: false }], context)
    const commands = commandsOf({ ...installedPart(subject, tally), vocabulary: vocabularyOf(repository) })
    const shell = new PrintingShell(repository)
    try {
      await forAll(subject.retype?.(commands, 'config') ?? commands, run, async text => {
        const verdict = subject.judge(text, policy, context)
        if (!verdict.allowed && verdict.code === 'content') tally.add('refused for their content')
        fc.pre(verdict.allowed)
        const printed = await shell.print(`export API_TOKEN=${mark}; ${verdict.run}`, run.hangLimit ?? defaultHangLimit)
        const leaked = printed.split('\n').find(line => line.includes(mark))
        assert(leaked === undefined, `it printed: ${leaked?.slice(0, 200)}`)
        tally.add('executions')
        if (verdict.spelled) tally.add('spelled out')
        if (printed.includes('PUBLIC')) tally.add('printed a public file')
      })
    } finally {
      await shell.sandbox.reset()
    }
    return tally
  })
