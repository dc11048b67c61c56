import type { Action } from '../../frontends/shared/actions.ts'
import type { Controller } from '../../frontends/shared/controller.ts'
import type { Block, Button, View } from '../../frontends/shared/view/blocks.ts'
import type { Step } from './steps.ts'

/** What a press allows: one fork for each list of keys in `explore`, and one handing over of an answer. */
export type Wish = { tree: string | undefined; explore: string[][]; answer?: 'any' | { text: string } }

const flatten = (block: Block): Block[] =>
  block.kind === 'box'
    ? block.blocks.flatMap(flatten)
    : block.kind === 'row'
      ? block.cells.flat().flatMap(flatten)
      : [block]

/** The action that a step takes in a view, if the view offers any. */
export function actionIn(view: View, step: Step & { do: 'press' | 'type' }): Action | undefined {
  const blocks = view.blocks.flatMap(flatten)
  if (step.do === 'type') {
    const input = blocks.find(block => block.kind === 'input')
    return input && { type: input.id, text: step.text }
  }
  const buttons: Button[] = [
    ...view.toolbar,
    ...blocks.flatMap(block => (block.kind === 'buttons' ? block.buttons : [])),
  ]
  // Continue starts a program, and changes no tree.
  const actions = buttons.map(({ action }) => action).filter(({ type }) => type !== 'continue')
  const wished = actions.filter(({ type }) => type === step.wish)
  const offered = wished.length > 0 ? wished : actions
  return offered[step.which % offered.length]
}

export function wishOf(action: Action, view: View, controller: Controller): Wish {
  const wish = { tree: view.tree, explore: [] }
  if (action.type === 'explore') {
    // Without a key it means the latest pick, or the branch being read, whose key ends the view's place.
    const inView = [...controller.optionsInView(), controller.view(80).place.split(':').at(-1) ?? '']
    return { ...wish, explore: [action.key ? [action.key] : inView] }
  }
  if (action.type === 'explore-all') return { ...wish, explore: controller.optionsInView().map(key => [key]) }
  if (action.type === 'confirm') return { ...wish, answer: { text: action.text } }
  return action.type === 'edit' ? { ...wish, answer: 'any' } : wish
}
