/** Whether a reply may leave a decision with the user. It runs before any model call, so it errs towards yes. */
export function mayNeedDecision(reply: string): boolean {
  return /[?？¿]|let me know/i.test(reply.slice(-600))
}
