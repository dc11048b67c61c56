import { expect, test } from 'vitest'
import { link } from '../../../frontends/plugin/rpc.ts'

function linked(calls) {
  const caller = link({}, line => callee.receive(line))
  const callee = link(calls, line => caller.receive(line))
  return caller
}

test('answers reach their own calls, in whatever order they come', async () => {
  let finish = _ => {}
  const keep = resolve => {
    finish = resolve
  }
  const { remote } = linked({ slow: () => new Promise(keep), echo: async (...args) => args })
  const slow = remote.slow()
  expect(await remote.echo('a\nb', null)).toEqual(['a\nb', null])
  finish('late')
  expect(await slow).toBe('late')
})

test('a failure on the other side rejects with its message', async () => {
  const { remote } = linked({ fail: () => Promise.reject(new Error('no room')) })
  await expect(remote.fail()).rejects.toThrow('no room')
  await expect(remote.other()).rejects.toThrow('There is no call named other.')
})

test('closing rejects the calls that wait, and later ones', async () => {
  const { remote, close } = linked({ never: () => new Promise(() => {}) })
  const waiting = remote.never()
  close('gone')
  await expect(waiting).rejects.toThrow('gone')
  await expect(remote.never()).rejects.toThrow('gone')
})
