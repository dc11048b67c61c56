/** Built as a file of its own, which `dtree install` rewrites: Claude Code copies the plugin away from the engine. */
export const engineCommand: string[] | undefined = undefined
