/** A fault in a policy or pin file. A fault of the whole file, such as its size, is reported at line 1. */
export class PolicyError extends Error {
  override readonly name = 'PolicyError'
  readonly source: string
  readonly line: number

  constructor(source: string, line: number, cause: string) {
    super(`${source}:${line}: ${cause}`)
    this.source = source
    this.line = line
  }
}
