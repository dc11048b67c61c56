import { Writable } from 'node:stream'
import { Box, render, Text } from 'ink'
import type { ReactNode } from 'react'
import type { Tone } from '../../../core/view/blocks.ts'
import type { Line, Piece } from './line.ts'

/** The terminal's own palette, so that the app follows its theme. */
const colours: Partial<Record<Tone, string>> = { good: 'green', warn: 'yellow', bad: 'red', accent: 'cyan' }

function Styled({ text, tone, isFocused }: Piece): ReactNode {
  const colour = process.env.NO_COLOR ? undefined : colours[tone]
  return (
    <Text color={colour} bold={tone === 'strong'} dimColor={tone === 'dim'} inverse={isFocused}>
      {text}
    </Text>
  )
}

function Rows({ lines, columns }: { lines: Line[]; columns: number }): ReactNode {
  return (
    <Box flexDirection="column" width={columns}>
      {lines.map((line, row) => (
        <Text key={row} wrap="truncate">
          {line.map((piece, at) => (
            <Styled key={at} {...piece} />
          ))}
        </Text>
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
  return (lines, columns) => {
    stdout.columns = columns
    ink.rerender(<Rows lines={lines} columns={columns} />)
    return output.split('\n')
  }
}
