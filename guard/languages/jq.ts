export function jqProblem(filter: string): string | undefined {
  return /^\.[\w.]*$/.test(filter) ? undefined : 'only a path is allowed'
}
