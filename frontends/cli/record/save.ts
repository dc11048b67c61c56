import { realpathSync } from 'node:fs'
import { relative } from 'node:path'
import { printable } from '../../../guard/guard.ts'
import { findDecision } from '../../shared/record/find.ts'
import { saveRecord } from '../../shared/record/save.ts'
import { print, warn } from '../print.ts'

export function save(id: string | undefined): void {
  const directory = realpathSync('.')
  print(printable(relative(directory, saveRecord(findDecision(id, directory, warn)))))
}
