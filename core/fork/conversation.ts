import { isDeepStrictEqual } from 'node:util'
import { Ended } from '../ending.ts'
import { endedBy } from '../model/failure.ts'
import type { ServerTool } from '../transcript/cache-prefix.ts'
import type { Usage } from '../tree/events.ts'
import { forkSettings, type SettingsInForce, settingsInForce, whyUnsafe } from './command.ts'
import type { ForkEvent, Progress } from './events.ts'
import { decide, deniedByHost, type ForkGuard } from './guard.ts'
import type { HostProcess } from './host-process.ts'
import { type HostMessage, type MessageOf, parseHostLine, type ToolUse } from './messages.ts'
import { Meter, runningTotal } from './spending.ts'
import { type StandIns, standInReply, standInsFor } from './stand-in.ts'

const recountMs = 500

/** Our side of the host's stream-json protocol. */
export class ForkConversation {
  readonly #host: HostProcess
  /** The ids of the calls that the guard has allowed, and whose results have not come yet. */
  readonly #approved = new Set<string>()
  /** The model's calls that the host has not asked about yet, by id. */
  readonly #unasked = new Map<string, ToolUse>()
  readonly #meter = new Meter()
  /** Whether the model's latest call is still missing from the host's total. */
  #isUncounted = false
  #standIns: StandIns = new Map()
  #requests = 0
  #modelError: string | undefined

  constructor(host: HostProcess) {
    this.#host = host
  }

  /** Reads back the settings and the cost so far. Throws if the fork could write. Must come before the first prompt. */
  async requireSafeSettings(): Promise<SettingsInForce> {
    const id = this.#request({ subtype: 'get_settings' })
    this.#askForUsage()
    for (;;) {
      const message = await this.#next()
      if (message.type === 'result') throw this.#failure(message)
      if (message.type !== 'control_response') continue
      this.#meter.read(message.response.response)
      if (message.response.request_id !== id) continue
      const { data, error } = settingsInForce.safeParse(message.response.response)
      if (data) return data
      throw whyUnsafe(message.response.response, error)
    }
  }

  /** Adds to the fork's `sandbox` setting, and reads that back. Must come before the first prompt. */
  async narrowSandbox(added: object): Promise<void> {
    // The request replaces the whole of a setting that the flags gave.
    const sandbox = { ...added, ...forkSettings.sandbox }
    this.#request({ subtype: 'apply_flag_settings', settings: { sandbox } })
    const { effective, sources } = await this.requireSafeSettings()
    const taken = Object(sources.find(({ source }) => source === 'flagSettings')?.settings).sandbox
    if (!effective.sandbox.enabled || !isDeepStrictEqual(taken, sandbox)) throw new Ended('unsafe', 'sandbox')
  }

  /** Offers the model these tools of MCP servers, without the servers. Must come before the first prompt. */
  standInFor(tools: ServerTool[]): void {
    this.#standIns = standInsFor(tools)
    if (this.#standIns.size > 0) this.#request({ subtype: 'initialize', sdkMcpServers: [...this.#standIns.keys()] })
  }

  /** The reply, and this fork's own total with it. */
  async *ask(prompt: string, guard: ForkGuard): Progress<{ text: string; usage: Usage }> {
    // Without client_composed, an @path in the prompt would read that file with no tool call.
    this.#host.send({ type: 'user', client_composed: true, message: { role: 'user', content: prompt } })
    for (;;) {
      const message = await this.#next()
      if (message.type === 'control_request') yield* this.#answer(message, guard)
      else if (message.type === 'user') yield* this.#onToolResults(message)
      else if (message.type === 'control_response') yield* this.#count(message.response.response)
      else if (message.type === 'assistant') {
        this.#isUncounted = true
        this.#modelError = message.error
        for (const use of message.message.content) this.#unasked.set(use.id, use)
        if (!message.error) yield { type: 'cached' }
      } else {
        const usage = this.#meter.ownPartOf(runningTotal(message.total_cost_usd, message.modelUsage))
        if (!message.is_error && message.subtype === 'success') return { text: message.result, usage }
        yield { type: 'spent', usage }
        throw this.#failure(message)
      }
    }
  }

  async #next(): Promise<HostMessage> {
    for (;;) {
      const message = parseHostLine(await this.#host.nextLine())
      if (message) return message
    }
  }

  async *#answer({ request_id, request }: MessageOf<'control_request'>, guard: ForkGuard): Progress<void> {
    const respond = (response: object): void =>
      this.#host.send({ type: 'control_response', response: { request_id, ...response } })
    const standIn = request.subtype === 'mcp_message' && this.#standIns.get(request.server_name)
    if (standIn)
      return respond({ subtype: 'success', response: { mcp_response: standInReply(standIn, request.message) } })
    if (request.subtype !== 'can_use_tool') return respond({ subtype: 'error', error: 'not supported' })
    this.#unasked.delete(request.tool_use_id)
    const { permission, call } = decide(guard, request.tool_name, request.input)
    respond({ subtype: 'success', response: permission })
    if (permission.behavior === 'allow') {
      // The fork may end during the tool, and the call that asked for it is paid for by then.
      if (this.#approved.size === 0) this.#askForUsage()
      this.#approved.add(request.tool_use_id)
    }
    yield { type: 'called', call }
  }

  async *#onToolResults({ message: { content } }: MessageOf<'user'>): Progress<void> {
    const results = typeof content === 'string' ? [] : content.filter(({ type }) => type === 'tool_result')
    for (const { is_error, tool_use_id = '', content: said } of results) {
      if (!is_error && !this.#approved.has(tool_use_id)) throw new Ended('host-changed')
      this.#approved.delete(tool_use_id)
      const use = this.#unasked.get(tool_use_id)
      this.#unasked.delete(tool_use_id)
      const message = typeof said === 'string' ? said : 'denied'
      if (use) yield { type: 'called', call: deniedByHost(use.name, use.input, message) }
    }
    if (results.length > 0) this.#askForUsage()
  }

  /** A tool can start while its model call still streams. That call is counted only at its end, so this asks again. */
  *#count(reply: unknown): Generator<ForkEvent> {
    const reading = this.#meter.read(reply)
    if (reading?.hasChanged) {
      this.#isUncounted = false
      yield { type: 'spent', usage: reading.usage }
    } else if (reading && this.#isUncounted) {
      setTimeout(() => this.#approved.size > 0 && this.#askForUsage(), recountMs).unref()
    }
  }

  #failure({ subtype, result, errors, api_error_status: status }: MessageOf<'result'>): Ended {
    const detail = result || errors.join(' ') || subtype
    if (subtype === 'error_max_turns') return new Ended('turn-limit')
    return this.#modelError ? endedBy({ error: this.#modelError, status, said: detail }) : new Ended('crashed', detail)
  }

  #askForUsage(): void {
    this.#request({ subtype: 'get_usage', skip_behaviors: true })
  }

  #request(request: object): string {
    const id = `dtree-${++this.#requests}`
    this.#host.send({ type: 'control_request', request_id: id, request })
    return id
  }
}
