import { isDeepStrictEqual } from 'node:util'
import { Ended } from '../ending.ts'
import { endingOf } from '../model/failure.ts'
import type { ServerTool } from '../transcript/prefix.ts'
import type { Usage } from '../tree/events.ts'
import { forkSettings, type SettingsInForce, settingsInForce, whyUnsafe } from './command.ts'
import type { ForkEvent, Progress } from './events.ts'
import { decide, deniedByHost, type ForkGuard } from './guard.ts'
import {
  type HostMessage,
  type MessageOf,
  parseHostLine,
  runningTotal,
  type ToolUse,
  totalIn,
  usageSince,
} from './messages.ts'
import type { HostProcess } from './process.ts'
import { type StandIns, standInReply, standInsFor } from './stand-in.ts'

const recountMs = 500

/** Our side of the host's stream-json protocol. */
export class ForkConversation {
  readonly #host: HostProcess
  /** The ids of the calls that the guard has allowed, and whose results have not come yet. */
  readonly #approved = new Set<string>()
  /** The model's calls that the host has not asked about yet, by id. */
  readonly #unasked = new Map<string, ToolUse>()
  /** The host's first total, which is the cost of the conversation that it resumed. */
  #resumedWith: Usage | undefined
  /** The total that was last told, and whether it holds the model's latest call. */
  #spent: { total?: Usage; isCurrent: boolean } = { isCurrent: true }
  #standIns: StandIns = new Map()
  #requests = 0
  #modelError: string | undefined

  constructor(host: HostProcess) {
    this.#host = host
  }

  /** Must pass before the first prompt. */
  async checkSettings(): Promise<SettingsInForce> {
    const id = this.#request({ subtype: 'get_settings' })
    this.#askForUsage()
    for (;;) {
      const message = await this.#next()
      if (message.type === 'result') throw this.#failure(message)
      if (message.type !== 'control_response') continue
      this.#resumedWith ??= totalIn(message)
      if (message.response.request_id !== id) continue
      const { data, error } = settingsInForce.safeParse(message.response.response)
      if (data) return data
      throw whyUnsafe(message.response.response, error)
    }
  }

  /** Adds to the fork's `sandbox` setting, and reads that back. Must pass before the first prompt too. */
  async narrowSandbox(added: object): Promise<void> {
    // The request replaces the whole of a setting that the flags gave.
    const sandbox = { ...added, ...forkSettings.sandbox }
    this.#request({ subtype: 'apply_flag_settings', settings: { sandbox } })
    const { effective, sources } = await this.checkSettings()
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
      else if (message.type === 'user') yield* this.#checkResults(message)
      else if (message.type === 'control_response') yield* this.#count(totalIn(message))
      else if (message.type === 'assistant') {
        this.#spent.isCurrent = false
        this.#modelError = message.error
        for (const use of message.message.content) this.#unasked.set(use.id, use)
        if (!message.error) yield { type: 'cached' }
      } else {
        const usage = this.#own(runningTotal(message.total_cost_usd, message.modelUsage))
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
    const standIn = request.subtype === 'mcp_message' && this.#standIns.get(request.server_name)
    if (standIn) {
      const response = { mcp_response: standInReply(standIn, request.message) }
      this.#host.send({ type: 'control_response', response: { subtype: 'success', request_id, response } })
      return
    }
    if (request.subtype !== 'can_use_tool') {
      this.#host.send({ type: 'control_response', response: { subtype: 'error', request_id, error: 'not supported' } })
      return
    }
    this.#unasked.delete(request.tool_use_id)
    const { permission, call } = decide(guard, request.tool_name, request.input)
    if (permission.behavior === 'allow') {
      // The fork may end during the tool, and the call that asked for it is paid for by then.
      if (this.#approved.size === 0) this.#askForUsage()
      this.#approved.add(request.tool_use_id)
    }
    this.#host.send({ type: 'control_response', response: { subtype: 'success', request_id, response: permission } })
    yield { type: 'called', call }
  }

  async *#checkResults({ message: { content } }: MessageOf<'user'>): Progress<void> {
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
  *#count(total: Usage | undefined): Generator<ForkEvent> {
    if (!total) return
    this.#resumedWith ??= total
    if (!isDeepStrictEqual(total, this.#spent.total ?? this.#resumedWith)) {
      this.#spent = { total, isCurrent: true }
      yield { type: 'spent', usage: this.#own(total) }
    } else if (!this.#spent.isCurrent) {
      setTimeout(() => this.#approved.size > 0 && this.#askForUsage(), recountMs).unref()
    }
  }

  #own(total: Usage): Usage {
    // Without the starting total, the cost of this fork cannot be told from that of its parent.
    return this.#resumedWith ? usageSince(this.#resumedWith, total) : { ...total, costUsd: undefined }
  }

  #failure({ subtype, result, errors, api_error_status: status }: MessageOf<'result'>): Ended {
    const detail = result || errors.join(' ') || subtype
    if (subtype === 'error_max_turns') return new Ended('turn-limit')
    return this.#modelError ? endingOf({ error: this.#modelError, status, said: detail }) : new Ended('crashed', detail)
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
