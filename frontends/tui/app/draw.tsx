import { Writable } from 'node:stream'
import { Box, render, Text } from 'ink'
import type { ReactNode } from 'react'
import type { Tone } from '../../shared/view/blocks.ts'
import type { Line, Piece } from './line.ts'

/** The terminal's own palette, so that the app follows its theme. */
const colours: Partial<Record<Tone, string>> = { good: 'green', warn: 'yellow', bad: 'red', accent: 'cyan' }

function styled({ text, tone, isFocused }: Piece, key: number): ReactNode {
  if (tone === 'plain' && !isFocused) return text
  const colour = process.env.NO_COLOR ? undefined : colours[tone]
  return (
    <Text key={key} color={colour} bold={tone === 'strong'} dimColor={tone === 'dim'} inverse={isFocused}>
      {text}
    </Text>
  )
}

function Rows({ rows, columns }: { rows: [key: string, line: Line][]; columns: number }): ReactNode {
  return (
    <Box flexDirection="column" width={columns}>
      {rows.map(([key, line]) => (
        <Box key={key} height={1}>
          <Text wrap="truncate">
            {line.slice(0, line.findLastIndex(({ text }) => text.trim() !== '') + 1).map(styled)}
          </Text>
        </Box>
      ))}
    </Box>
  )
}

/**
 * Returns the function that turns lines into rows of styled text.
 * Ink draws into memory: given the terminal, it would erase the user's scrollback with every full-height frame,
 * and draw nothing at all where CI is set. In its debug mode it writes each frame whole and at once.
 */
export function startInk(): (lines: Line[], columns: number) => string[] {
  let output = ''
  const memory = new Writable({
    decodeStrings: false,
    write(frame: string, _encoding, done): void {
      output = frame
      done()
    },
  })
  const stdout = Object.assign(memory, { columns: 80 }) as NodeJS.WriteStream
  const ink = render(null, { stdout, debug: true, patchConsole: false, isScreenReaderEnabled: false })
  let drawn = new Map<string, string | undefined>()
  // Ink works cell by cell, so it gets only the rows that the last frame did not have.
  return (lines, columns) => {
    const keyed = lines.map((line): [string, Line] => [JSON.stringify(line), line])
    const fresh = [...new Map(keyed)].filter(([key]) => !drawn.has(key))
    stdout.columns = columns
    ink.rerender(<Rows rows={fresh} columns={columns} />)
    const rows = output.split('\n')
    const added = new Map(fresh.map(([key], row) => [key, rows[row]]))
    drawn = new Map(keyed.map(([key]) => [key, drawn.get(key) ?? added.get(key)]))
    return keyed.map(([key]) => drawn.get(key) ?? '')
  }
}
