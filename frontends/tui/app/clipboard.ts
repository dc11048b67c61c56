import { execa } from 'execa'
import { findProgram } from '../../../core/fork/host.ts'

/** `caveat` says what the user has to know when the text may not be on the system's clipboard. */
export type Copied = { isCopied: boolean; caveat?: string }

export async function copyToClipboard(text: string): Promise<Copied> {
  const { env } = process
  const tools = [
    // Over SSH, that would be the clipboard of the wrong Mac.
    process.platform === 'darwin' && !env.SSH_CONNECTION && ['pbcopy'],
    env.WAYLAND_DISPLAY && ['wl-copy'],
    env.DISPLAY && ['xclip', '-selection', 'clipboard'],
    env.DISPLAY && ['xsel', '--clipboard', '--input'],
  ]
  for (const tool of tools) if (tool && (await pipeTo(tool, text))) return { isCopied: true }
  // clip.exe reads anything else in the console's code page.
  if (env.WSL_DISTRO_NAME && (await pipeTo(['clip.exe'], Buffer.from(text, 'utf16le')))) return { isCopied: true }
  // With -w, which older versions lack, tmux also offers the text to the terminal.
  if (
    env.TMUX &&
    ((await pipeTo(['tmux', 'load-buffer', '-w', '-'], text)) || (await pipeTo(['tmux', 'load-buffer', '-'], text)))
  ) {
    return {
      isCopied: true,
      caveat: "The text is in tmux's buffer (prefix, ]); the system's clipboard may lack it.",
    }
  }
  process.stdout.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`)
  return {
    isCopied: false,
    caveat: 'No clipboard tool worked. Your terminal was offered the text (OSC 52) and may have taken it: try pasting.',
  }
}

async function pipeTo([name = '', ...args]: string[], input: string | Uint8Array): Promise<boolean> {
  const program = findProgram(name)
  if (!program) return false
  // The X and Wayland tools leave a process behind to hold the text, and it would keep a pipe open.
  const { failed } = await execa(program, args, {
    input,
    stdout: 'ignore',
    stderr: 'ignore',
    timeout: 5000,
    reject: false,
  })
  return !failed
}
