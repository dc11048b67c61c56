import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { type Lab, type LabOptions, startLab } from './lab.ts'
import { files, story } from './story.ts'
import type { Terminal, TerminalOptions } from './terminal.ts'

export type PaneSetup = Partial<LabOptions> & { options?: object }

/** A lab whose user has run `dtree install`, and set these plugin options. */
export async function labWithPlugin({ options, ...setup }: PaneSetup = {}) {
  const lab = await startLab({ script: story(), files, ...setup })
  const { exitCode, stderr } = await lab.run('dtree', ['install'])
  expect(exitCode, stderr).toBe(0)
  const path = join(lab.configDir, 'settings.json')
  const pluginConfigs = { 'decision-tree@dtree': { options } }
  if (options) writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), pluginConfigs }))
  return lab
}

export async function startClaude(lab: Lab, options: Partial<TerminalOptions> = {}, args: string[] = []) {
  const terminal = await lab.terminal(['claude', '--permission-mode', 'manual', ...args], options)
  await terminal.waitFor('manual mode on')
  return terminal
}

/** Presses a hotkey, and waits for what it should bring. */
export async function press(terminal: Terminal, key: string, expected: string | RegExp) {
  await terminal.keys(key)
  return terminal.waitFor(expected)
}

/** Gives the keys back to the prompt, and types a line there. */
export async function prompt(terminal: Terminal, line: string) {
  if ((await terminal.screen()).includes('Esc: back to the prompt')) await press(terminal, 'Escape', 'ctrl+x tab')
  await terminal.say(line)
}
