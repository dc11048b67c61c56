import { fromMarkdown } from 'mdast-util-from-markdown'
import { gfmFromMarkdown } from 'mdast-util-gfm'
import { gfm } from 'micromark-extension-gfm'

const withDescendants = node => [node, ...(node.children ?? []).flatMap(withDescendants)]

/** Every node of a document, in order, as GitHub's Markdown reads it. */
export const nodesOf = (markdown: string) =>
  withDescendants(fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }))

export const textOf = node =>
  withDescendants(node)
    .map(({ value = '' }) => value)
    .join('')

export const textsOf = (markdown: string, type: string): string[] =>
  nodesOf(markdown)
    .filter(node => node.type === type)
    .map(textOf)
