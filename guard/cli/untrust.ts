import { join } from 'node:path'
import { machineContext } from '../machine.ts'
import { projectFile, searchUpward } from '../policy/discover.ts'
import { keepCopies } from '../policy/pinned-copies.ts'
import { pinsFor, readPins, writePins } from '../policy/pins.ts'
import type { Request } from './commands.ts'
import { print } from './output.ts'

/** It reads no policy, so it also works where the trusted file is broken or gone. */
export function run({ cwd = '.' }: Request): number {
  const context = machineContext(cwd)
  const pins = readPins(context)
  const paths = searchUpward(context).directories.map(directory => join(directory, projectFile))
  const removed = paths.flatMap(path => [...pinsFor(path, pins, context).keys()]).filter(path => pins.delete(path))
  if (removed.length > 0) {
    writePins(pins)
    keepCopies(pins)
  }
  const lines = removed.map(path => `${path} is no longer trusted; its denials still apply.`)
  print(lines.length > 0 ? lines : ['No policy is trusted here.'])
  return 0
}
