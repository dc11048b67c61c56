/**
 * A place in a tree: the question's number, then a letter for each option taken, as in `1.b.a`.
 * An option and the decision that follows it share a key. Several options of a multi-select make a set: `1.a+c`.
 */
export type Key = string

export const letters = 'abcdefgh'
export const maxRoots = 9
export const keyPattern = /^[1-9](?:\.[a-h](?:\+[a-h])*)*$/

const lastStep = (key: Key): string => key.slice(key.lastIndexOf('.') + 1)

export const rootKey = (index: number): Key => String(index + 1)
export const childKey = (choice: Key, index: number): Key => `${choice}.${letters[index]}`
export const rootOf = (key: Key): Key => key.slice(0, 1)
export const isRoot = (key: Key): boolean => key.length === 1
export const parentOf = (key: Key): Key => (isRoot(key) ? key : key.slice(0, key.lastIndexOf('.')))
export const depthOf = (key: Key): number => key.split('.').length - 1
export const indexOf = (option: Key): number => letters.indexOf(option.slice(-1))
export const letterOf = (option: Key): string => lastStep(option).toUpperCase()
export const isBelow = (key: Key, ancestor: Key): boolean => key.startsWith(`${ancestor}.`)
export const isSet = (key: Key): boolean => lastStep(key).includes('+')

/** The key of some options of one decision, taken together. That of a single option is its own. */
export function setKey(options: Key[]): Key {
  return `${parentOf(options[0] ?? '')}.${[...new Set(options.map(lastStep))].sort().join('+')}`
}

/** The options of a set, or the one option that `key` is. */
export function membersOf(key: Key): Key[] {
  return lastStep(key)
    .split('+')
    .map(letter => `${parentOf(key)}.${letter}`)
}

/** The options taken to reach `key`, from the top, itself included. */
export function pathTo(key: Key): Key[] {
  return isRoot(key) ? [] : [...pathTo(parentOf(key)), key]
}
