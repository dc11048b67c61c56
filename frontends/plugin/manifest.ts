import { optionsSchema } from '../../core/session.ts'
import project from '../../package.json' with { type: 'json' }

const defaults = optionsSchema.parse({})

const option = (title: string, description: string, value: string | number | boolean): object => ({
  type: typeof value,
  title,
  description,
  default: value,
})

export const pluginManifest = {
  name: 'decision-tree',
  version: project.version,
  description: project.description,
  license: project.license,
  author: { name: 'the dtree authors' },
  userConfig: {
    gateModel: option('Small model', 'Checks whether a reply asks for a decision, and runs the cheap mode.', 'haiku'),
    cheap: option(
      'Cheap mode',
      'The small model proposes options from the reply alone; picking one analyses it.',
      defaults.cheap,
    ),
    autoOpen: option('Open automatically', 'Open the pane on a question, and take AskUserQuestion in it.', true),
    parallel: option('Parallel forks', 'How many forks may run at once, from 1 to 8.', defaults.parallel),
    spendCap: option('Spending cap', 'US dollars that the forks of one question may cost.', defaults.spendCap),
    timeLimit: option('Time limit', 'Seconds for one fork.', defaults.timeLimit),
    maxTurns: option('Turn limit', 'Model calls for one fork.', defaults.maxTurns),
  },
}
