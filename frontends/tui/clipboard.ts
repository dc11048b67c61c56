import { writeText } from 'tinyclip'

/** `caveat` says what the user has to know when the text may not be on the system's clipboard. */
export type Copied = { isCopied: boolean; caveat?: string }

const succeeds = (attempt: Promise<unknown>): Promise<boolean> =>
  attempt.then(
    () => true,
    () => false,
  )

/** The desktop's clipboard or, where there is none, as over SSH, the terminal's. */
export async function copyToClipboard(text: string): Promise<Copied> {
  const isRemoteMac = process.platform === 'darwin' && process.env.SSH_CONNECTION
  if (!isRemoteMac && (await succeeds(writeText(text)))) return { isCopied: true }
  // Loaded late, since the first frame does not need it.
  const { execa } = await import('execa')
  // tmux drops OSC 52 from a program. With -w, it sends its own.
  if (process.env.TMUX && (await succeeds(execa('tmux', ['load-buffer', '-w', '-'], { input: text, timeout: 5000 })))) {
    return { isCopied: true, caveat: "The text is in tmux's buffer (prefix, ]); the system's clipboard may lack it." }
  }
  process.stdout.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`)
  return {
    isCopied: false,
    caveat: 'No clipboard tool worked. Your terminal was offered the text (OSC 52) and may have taken it: try pasting.',
  }
}
