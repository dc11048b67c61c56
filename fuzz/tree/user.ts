import { parentOf } from '../../core/tree/keys.ts'
import type { Action } from '../../frontends/shared/actions.ts'
import type { Controller } from '../../frontends/shared/controller.ts'
import { buttonsOf, leavesOf, type View } from '../../frontends/shared/view/blocks.ts'
import type { Step } from './steps.ts'

/** What a press allows: one paid job for each list in `jobs`, as in `ask 1.a`, and one handing over of an answer. */
export type Wish = { tree: string | undefined; jobs: string[][]; answer?: 'any' | { text: string } }

/** The action that a step takes in a view, if the view offers any. */
export function actionIn(view: View, step: Step & { do: 'press' | 'type' }): Action | undefined {
  if (step.do === 'type') {
    const input = leavesOf(view.blocks).find(block => block.kind === 'input' && block.id === step.field)
    return input && { type: step.field, text: step.text }
  }
  // Continue starts a program, and changes no tree.
  const actions = buttonsOf(view)
    .map(({ action }) => action)
    .filter(({ type }) => type !== 'continue')
  const wished = actions.filter(({ type }) => type === step.wish)
  const offered = wished.length > 0 ? wished : actions
  return offered[step.which % offered.length]
}

export function wishOf(action: Action, view: View, controller: Controller): Wish {
  const wish = { tree: view.tree, jobs: [] }
  const options = controller.optionsInView()
  const conclude = [`conclude ${parentOf(options[0] ?? '')}`]
  if (action.type === 'explore' || action.type === 'ask') {
    // Without a key it means the latest pick, or the branch being read, whose key ends the view's place.
    const inView = [...options, controller.view(80).place.split(':').at(-1) ?? '']
    const keys = action.type === 'explore' && action.key ? [action.key] : inView
    return { ...wish, jobs: [keys.map(key => `${action.type} ${key}`)] }
  }
  if (action.type === 'explore-all') return { ...wish, jobs: [...options.map(key => [`explore ${key}`]), conclude] }
  if (action.type === 'conclude') return { ...wish, jobs: [conclude] }
  if (action.type === 'confirm') return { ...wish, answer: { text: action.text } }
  return action.type === 'edit' ? { ...wish, answer: 'any' } : wish
}
