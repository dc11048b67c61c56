/** A guard holds its whole policy, so a stream of ever new directories must not keep them all. */
const kept = 64

/** Opens a guard when it is first asked for with these options, which are compared as JSON. */
export function guardCache<Options, Opened>(open: (options: Options) => Opened): (options: Options) => Opened {
  const guards = new Map<string, Opened>()
  return options => {
    const key = JSON.stringify(options)
    const guard = guards.get(key) ?? open(options)
    if (guards.size === kept && !guards.has(key)) guards.clear()
    guards.set(key, guard)
    return guard
  }
}
