#!/usr/bin/env node
import { readArguments } from './arguments.ts'
import { commands, findCommand } from './commands.ts'
import { printError } from './output.ts'

async function main([name = '', ...rest]: string[]): Promise<number> {
  const command = findCommand(name)
  if (!command) return (await import('./help.ts')).answerWithoutCommand(name, rest, commands)
  const request = readArguments(command, rest)
  if (request.help || request.version) return (await import('./help.ts')).answerAbout(command, request)
  return (await command.load()).run(request)
}

try {
  process.exitCode = await main(process.argv.slice(2))
} catch (error) {
  printError(error instanceof Error ? error.message : String(error))
  // Never 1: that would read as a refusal, and Claude Code lets a tool call through when a hook ends with it.
  process.exitCode = 2
}
