import { Ended } from '../ending.ts'
import { managedSettings, nameManaged } from '../fork/managed.ts'

export const dummyKey = 'dummy-key-for-the-scripted-model'

const providers = ['BEDROCK', 'VERTEX', 'FOUNDRY'].map(name => `CLAUDE_CODE_USE_${name}`)

/**
 * The variables that keep Claude Code on the scripted model, whichever provider it was set up for.
 * Throws an Ended where managed settings, which outrank them, need a real account or name a real model.
 */
export function scriptedLogin(modelUrl: string): Record<string, string> {
  const files = managedSettings().map(({ settings }) => settings)
  const { forceLoginMethod, forceLoginOrgUUID } = Object.assign({}, ...files)
  const env = Object.assign({}, ...files.map(settings => settings.env))
  const provider = providers.find(name => /^(?:1|true|yes|on)$/i.test(env[name]))
  const pinned = env.ANTHROPIC_BASE_URL ? 'ANTHROPIC_BASE_URL' : provider
  if (pinned) throw obstacle(`${pinned} under ${nameManaged('env')}`)
  if (forceLoginOrgUUID) throw obstacle(nameManaged('forceLoginOrgUUID'))
  if (forceLoginMethod === 'gateway') throw obstacle(nameManaged('forceLoginMethod'))

  // That setting refuses any API key. Claude Code may ask its makers about a token, so the proxy keeps it on loopback.
  const login: Record<string, string> = forceLoginMethod
    ? { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: dummyKey, HTTPS_PROXY: modelUrl, NO_PROXY: '127.0.0.1' }
    : { ANTHROPIC_API_KEY: dummyKey }
  return { ...login, ANTHROPIC_BASE_URL: modelUrl, ...Object.fromEntries(providers.map(name => [name, '0'])) }
}

const obstacle = (setting: string): Ended =>
  new Ended('managed', `${setting} rules out the scripted model that forks are tested with`)
