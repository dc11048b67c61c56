export function awkProblem(program: string): string | undefined {
  return /^\{ ?print \$\d ?\}$/.test(program) ? undefined : 'only printing a field is allowed'
}
