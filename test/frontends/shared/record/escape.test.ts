import { expect, test } from 'vitest'
import { treeText } from '../../../../frontends/cli/record/text.ts'
import { code, fenced, inline, mermaidText } from '../../../../frontends/shared/record/escape.ts'
import { markdownRecord } from '../../../../frontends/shared/record/markdown.ts'
import { mermaidTree } from '../../../../frontends/shared/record/mermaid.ts'
import { decisionRecord } from '../../../../frontends/shared/record/record.ts'
import { printable } from '../../../../guard/printable.ts'
import { hostileTexts, treeOf } from './hostile.ts'

test.each([
  [inline, 'Plain words, 1.5 of them (a-b)!', 'Plain words, 1.5 of them (a-b)!'],
  [inline, '<b>&amp; ![a](b) *c* `d`\\', '\\<b\\>\\&amp; !\\[a\\](b) \\*c\\* \\`d\\`\\\\'],
  [inline, '  12) a\n\n# b', '12\\) a \\# b'],
  [inline, '- https://a WWW.b', '\\- https\\://a WWW\\.b'],
  [code, 'a `` b`', '``` a `` b` ```'],
  [fenced, 'a\r\n````\nb', '`````text\na\n````\nb\n`````'],
  [mermaidText, '"] 日本 🌳 #', '#34;#93; 日本 #127795; #35;'],
  [mermaidText, 'direction TB', 'direction#32;TB'],
])('%o makes text of %j', (asText, text, expected) => {
  expect(asText(text)).toBe(expected)
})

const recordOf = (text: string) =>
  decisionRecord({ id: 'id', tree: treeOf(text) }, { '1.a': [`/home/ada/shop/${text}`] })

/** What is left of a document without its code, its escaped characters and its words: the syntax that acts. */
const markdownSyntax = (text: string) =>
  markdownRecord(recordOf(text))
    .replace(/^(`{3,})\w+\n.*?\n\1$/gms, '`')
    .replace(/\\[!-~]|(`+)(?!`).*?(?<!`)\1(?!`)/g, 'w')
    .replace(/^(?:[-+=]|\d+[.)])|[\\`*_[\]<>&#~|$\n]|([^\n])/gm, (syntax, word) => (word ? '' : syntax))

test.each(hostileTexts)('hostile text %# changes the structure of no output, and reaches no terminal', text => {
  const mermaidSyntax = (each: string) => mermaidTree(recordOf(each).decisions).replace(/#\d+;|[\p{L}\p{N} ,?…]/gu, '')
  expect(mermaidSyntax(text)).toBe(mermaidSyntax('word'))
  expect(markdownSyntax(text)).toBe(markdownSyntax('word'))
  for (const output of [markdownRecord(recordOf(text)), treeText({ id: 'id', tree: treeOf(text) }, {}, 80)]) {
    expect(output).toBe(printable(output))
  }
})
