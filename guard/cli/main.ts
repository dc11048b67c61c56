#!/usr/bin/env node
import { readArguments } from './arguments.ts'
import { run as check } from './check.ts'
import { commands } from './commands.ts'
import { answerAbout, answerWithoutCommand } from './help.ts'
import { printError } from './output.ts'

async function main([name = '', ...rest]: string[]): Promise<number> {
  const command = commands.find(each => each.name === name)
  if (!command) return answerWithoutCommand(name, rest, commands)
  const request = readArguments(command, rest)
  if (request.help || request.version) return answerAbout(command, request)
  if (command.name === 'check') return check(request)
  if (command.name === 'hook') return (await (request.defer ? import('./defer.ts') : import('./hook.ts'))).run(request)
  if (command.name === 'install' || command.name === 'uninstall')
    return (await import('./install.ts'))[command.name](request)
  return (await import('./team-commands.ts'))[command.name](request)
}

function report(error: unknown): number {
  printError(error instanceof Error ? error.message : String(error))
  // Never 1: that would read as a refusal, and Claude Code lets a tool call through when a hook ends with it.
  return 2
}

// Should Node run out of work before main has answered, that must not read as "allowed".
process.exitCode = 2
void main(process.argv.slice(2))
  .catch(report)
  .then(code => {
    process.exitCode = code
  })
