import { homedir, userInfo } from 'node:os'
import { isAbsolute, join } from 'node:path'

/** A relative value is ignored, as XDG asks: it would let the current directory supply the user's own files. */
function directory(variable: string, underHome: string): string {
  const chosen = process.env[variable]
  if (chosen && isAbsolute(chosen)) return join(chosen, 'dtree')
  return join(isAbsolute(homedir()) ? homedir() : userInfo().homedir, underHome, 'dtree')
}

export function configDirectory(): string {
  return directory('XDG_CONFIG_HOME', '.config')
}

export function stateDirectory(): string {
  return directory('XDG_STATE_HOME', '.local/state')
}
