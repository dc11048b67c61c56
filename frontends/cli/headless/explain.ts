import { optionAt, optionKeys } from '../../../core/session.ts'
import { printJson } from '../print.ts'
import { type HeadlessFlags, withQuestion } from './headless.ts'

export function explain(flags: HeadlessFlags): Promise<void> {
  return withQuestion(flags, async ({ live, root, finish, screen }) => {
    await finish('explain', root)
    if (!flags.json) return console.log(screen(root))
    // The JSON promises every field of an option, but the plugin's cheap mode may have stored only labels.
    const sketched = optionKeys(live.tree, root).filter(key => {
      const option = optionAt(live.tree, key)
      return !option?.reversible && !option?.own
    })
    await Promise.all(sketched.map(key => finish('analyse', key)))
    const choice = live.tree.choices[root]
    printJson({
      ...choice,
      context: choice?.context ?? '',
      options: choice?.options.filter(option => option.reversible),
    })
  })
}
