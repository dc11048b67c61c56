export { check, type Guard, type GuardOptions, openGuard } from './open.ts'
export type { ToolCall, ToolVerdict } from './tool-call.ts'
export type { Verdict } from './verdict.ts'
