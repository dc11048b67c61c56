/** Where an administrator puts Claude Code's settings. */
export function managedFolder(platform: string = process.platform): string {
  return platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code'
}
