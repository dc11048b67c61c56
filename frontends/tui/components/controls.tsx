import { Box, Text } from 'ink'
import { createContext, type ReactNode, useContext } from 'react'
import { useNamed } from '../hooks/use-named.ts'
import type { InputBlock, PageButton } from '../page.ts'
import { Toned } from './text.tsx'

/** The control that has the focus, and its text on each side of the cursor while it is being typed in. */
export type Focus = { id?: string; typed?: { before: string; after: string } }

export const FocusContext = createContext<Focus>({})

/** More than fits on any line, and little enough to measure quickly. */
const reach = 1000

export function Button({ button }: { button: Omit<PageButton, 'action'> }): ReactNode {
  const isFocused = useContext(FocusContext).id === button.id
  return (
    <Box ref={useNamed(button.id)}>
      <Label button={button} isFocused={isFocused} />
    </Box>
  )
}

function Label({ button, isFocused }: { button: Omit<PageButton, 'action'>; isFocused: boolean }): ReactNode {
  const { id, key, label } = button
  return (
    <Text inverse={isFocused}>
      <Toned tone="accent">{key ? `${key}: ` : '['}</Toned>
      <Text bold={id.startsWith('pick:')}>{label.length > reach ? `${label.slice(0, reach)}…` : label}</Text>
      {!key && <Toned tone="accent">]</Toned>}
    </Text>
  )
}

export function Field({ input }: { input: InputBlock }): ReactNode {
  const focus = useContext(FocusContext)
  const isFocused = focus.id === input.id
  return (
    <Box ref={useNamed(input.id)} height={1}>
      <Box flexShrink={0} marginRight={2}>
        <Label button={input} isFocused={isFocused && !focus.typed} />
      </Box>
      {isFocused && focus.typed ? (
        <Typed {...focus.typed} />
      ) : (
        <Toned tone={input.value ? 'plain' : 'dim'} wrap="truncate">
          {input.value.slice(0, reach) || input.placeholder}
        </Toned>
      )}
    </Box>
  )
}

/** The text around the cursor. What is before it gives way first. */
function Typed({ before, after }: { before: string; after: string }): ReactNode {
  return (
    <>
      <Text wrap="truncate-start">{before.slice(-reach)}</Text>
      <Box ref={useNamed('caret')} flexGrow={1} flexShrink={0} width={Math.min(2 * after.length + 1, 12)}>
        <Text wrap="truncate">{after.slice(0, reach)}</Text>
      </Box>
    </>
  )
}
