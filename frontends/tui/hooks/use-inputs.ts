import { useStdin } from 'ink'
import { useEffectEvent, useLayoutEffect } from 'react'
import { type Input, readInput } from '../terminal/input.ts'

/** In raw mode the terminal sends these keys as text. SIGWINCH makes the display paint every row again. */
const signals = new Map<string, NodeJS.Signals>([
  ['ctrl-c', 'SIGINT'],
  ['ctrl-z', 'SIGTSTP'],
  ['ctrl-l', 'SIGWINCH'],
])

/** Like Ink's `useInput`, but it gives each key, paste, click and turn of the wheel by itself. */
export function useInputs(handle: (input: Input) => void): void {
  const { stdin } = useStdin()
  const onInput = useEffectEvent((input: Input) => {
    const signal = input.type === 'key' && signals.get(input.name)
    if (signal) process.emit(signal, signal)
    else handle(input)
  })
  useLayoutEffect(() => readInput(stdin, onInput), [stdin])
}
