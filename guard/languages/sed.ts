export function sedProblem(script: string): string | undefined {
  return /^(?:\d+|\$)(?:,(?:\d+|\$))?p$/.test(script) ? undefined : 'only printing a range of lines is allowed'
}
