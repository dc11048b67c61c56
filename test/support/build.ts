import { execa } from 'execa'

/** Tests run the built commands, so they never see an old build. */
export default async function build() {
  await execa('npm', ['run', '--silent', 'build:code'], { stdio: 'inherit' })
}
