// One lazy module for all of these: with one each, the bundler cuts what `check` shares with them into many small files.
export { run as init } from './init.ts'
export { run as list } from './list.ts'
export { run as log } from './log.ts'
export { run as replay } from './replay.ts'
export { run as test } from './test.ts'
export { run as trust } from './trust.ts'
export { run as untrust } from './untrust.ts'
