import type { Tally } from '../run.ts'
import { programOf, type Subject } from '../subject.ts'
import { inSandbox } from './sandbox.ts'

/** Leaves out the tables whose program the sandbox does not have, and names each in the tally. */
export function installedPart(subject: Subject, tally: Tally, programs?: string): Subject {
  const tables = subject.tables.filter(table => {
    const installed = table.builtin || inSandbox(programOf(table), programs)
    if (!installed) tally.note('not installed', programOf(table))
    return installed
  })
  if (tables.length === 0) throw new Error('none of the programs is installed under /usr, /bin or /sbin')
  return { ...subject, tables }
}
