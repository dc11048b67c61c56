import { readdirSync, readFileSync } from 'node:fs'
import { isBuiltin } from 'node:module'
import { build } from 'esbuild'
import { expect, test } from 'vitest'
import { optionsSchema } from '../../../core/session.ts'

// From a marketplace, the plugin folder runs as it is committed: nothing is built, and only its own packages are there.

const read = (path: string) => JSON.parse(readFileSync(path, 'utf8'))

async function reachedFrom(entry: string) {
  const options = { bundle: true, write: false, metafile: true, format: 'esm', packages: 'external' } as const
  const { inputs } = (await build({ ...options, entryPoints: [entry], platform: 'node' })).metafile
  const outside = Object.values(inputs).flatMap(({ imports }) => imports.filter(each => each.external))
  return { files: Object.keys(inputs), outside: outside.map(({ path }) => path).filter(path => /^[@\w]/.test(path)) }
}

test('the mod imports no package and nothing of Node, so that it loads when they are missing', async () => {
  expect((await reachedFrom('frontends/plugin/mod/register.ts')).outside).toEqual([])
})

test('the folder links to all the source of the engine', async () => {
  const links = readdirSync('plugin', { withFileTypes: true }).filter(each => each.isSymbolicLink())
  const { files } = await reachedFrom('frontends/plugin/engine/main.ts')
  expect(files.filter(file => !links.some(({ name }) => file.startsWith(`${name}/`)))).toEqual(['package.json'])
  // There, the source finds the folder's own package.json, and reads its version.
  expect(read('plugin/package.json').version).toBe(read('package.json').version)
})

test("its packages are the engine's, at the versions that the tests run", async () => {
  const { outside } = await reachedFrom('frontends/plugin/engine/main.ts')
  const imported = outside.filter(path => !isBuiltin(path)).map(path => /^(?:@[^/]+\/)?[^/]+/.exec(path)?.[0])
  // The guard reads the wasm of sh-syntax, and tsx runs the source.
  const names = [...new Set([...imported, 'sh-syntax', 'tsx'])].sort()
  const pinned = (lock: string) => names.map(name => `${name}@${read(lock).packages[`node_modules/${name}`]?.version}`)
  const wanted = pinned('package-lock.json')
  const advice = `npm install --prefix plugin --package-lock-only --omit-lockfile-registry-resolved -E ${wanted.join(' ')}`
  const listed = Object.entries(read('plugin/package.json').dependencies).map(pair => pair.join('@'))
  expect(listed.sort(), advice).toEqual(wanted.toSorted())
  expect(pinned('plugin/package-lock.json'), advice).toEqual(wanted)
})

test("the manifest's defaults are the engine's", () => {
  const { gateModel, autoOpen, ...forEngine } = read('plugin/.claude-plugin/plugin.json').userConfig
  const defaults = Object.entries(forEngine).map(([name, option]) => [name, option.default])
  expect(optionsSchema.parse({})).toMatchObject(Object.fromEntries(defaults))
})
