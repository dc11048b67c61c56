/**
 * A place in a tree: the question's number, then a letter for each option taken, as in `1.b.a`.
 * An option and the decision that follows it share a key.
 */
export type Key = string

export const letters = 'abcdefgh'
export const keyPattern = /^[1-9](?:\.[a-h])*$/

export const rootKey = (index: number): Key => String(index + 1)
export const childKey = (choice: Key, index: number): Key => `${choice}.${letters[index]}`
export const rootOf = (key: Key): Key => key.slice(0, 1)
export const isRoot = (key: Key): boolean => key.length === 1
export const parentOf = (key: Key): Key => (isRoot(key) ? key : key.slice(0, -2))
export const depthOf = (key: Key): number => (key.length - 1) / 2
export const indexOf = (option: Key): number => letters.indexOf(option.slice(-1))
export const letterOf = (option: Key): string => option.slice(-1).toUpperCase()
export const isBelow = (key: Key, ancestor: Key): boolean => key.startsWith(`${ancestor}.`)

/** The options taken to reach `key`, from the top, itself included. */
export function pathTo(key: Key): Key[] {
  return isRoot(key) ? [] : [...pathTo(parentOf(key)), key]
}
