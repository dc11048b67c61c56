import { readdirSync, readFileSync } from 'node:fs'
import { posix } from 'node:path'
import ts from 'typescript'
import { expect, test } from 'vitest'

function sourcesIn(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  return names.filter(name => /(?<!\.test|\.d)\.tsx?$/.test(name)).map(name => `${folder}/${name}`)
}

/** Files by their path from the root, packages by name. */
function importsOf(file: string, text = readFileSync(file, 'utf8')): string[] {
  return ts
    .preProcessFile(text, true, true)
    .importedFiles.map(({ fileName }) => (fileName.startsWith('.') ? posix.join(file, '..', fileName) : fileName))
}

/** The code that runs: without types, imports of types and comments. */
function compiled(file: string): string {
  const compilerOptions = { target: ts.ScriptTarget.ESNext, verbatimModuleSyntax: true, removeComments: true }
  return ts.transpileModule(readFileSync(file, 'utf8'), { compilerOptions }).outputText
}

const layers = ['guard', 'core', 'frontends']
const present = layers.filter(layer => readdirSync('.').includes(layer))

test.each(present)('%s imports only itself and the layers below it', layer => {
  const above = [...layers.slice(layers.indexOf(layer) + 1), 'test']
  const files = sourcesIn(layer)
  const upward = files.flatMap(file =>
    importsOf(file).flatMap(target => (above.includes(target.split('/')[0] ?? '') ? [`${file} -> ${target}`] : [])),
  )
  expect(files).not.toEqual([])
  expect(upward).toEqual([])
})

test('the deciding code reaches no I/O but the loading of the wasm parser', () => {
  const deciding = new Set(['guard/judge.ts', 'guard/tool-call.ts'])
  const outside: string[] = []
  for (const file of deciding) {
    const code = compiled(file)
    for (const target of importsOf(file, code)) {
      if (target.startsWith('guard/')) deciding.add(target)
      else if (target !== 'node:path') outside.push(file)
    }
    if (/\b(?:process|globalThis|console|Date)\.\w|\b(?:fetch|require|eval|import)\(/.test(code)) outside.push(file)
  }
  expect(deciding).toContain('guard/paths/resolve.ts')
  expect([...new Set(outside)]).toEqual(['guard/shell/mvdan.ts'])
})
