export function gitFormatProblem(format: string): string | undefined {
  return /^(?:oneline|short|medium|full)$/.test(format) ? undefined : 'only a built-in format is allowed'
}

export function gitRefFormatProblem(format: string): string | undefined {
  return format.includes('signature') ? 'checking a signature runs gpg' : undefined
}
