import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { execa } from 'execa'
import { onTestFinished } from 'vitest'

/** Serves a repository on loopback until the test ends, and gives its URL. Claude Code refuses a `file://` one. */
export async function serveRepository(folder: string): Promise<string> {
  const server = createServer(async (request, response) => {
    const { pathname, search } = new URL(request.url ?? '', 'http://127.0.0.1')
    const env = {
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
      PATH_INFO: pathname.replace('/dtree.git', '/.git'),
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    }
    const { stdout } = await execa('git', ['http-backend'], {
      env,
      input: request,
      encoding: 'latin1',
      stripFinalNewline: false,
      reject: false,
    })
    const bodyAt = stdout.indexOf('\r\n\r\n') + 4
    response.setHeader('content-type', /^Content-Type: (.*)\r/m.exec(stdout)?.[1] ?? 'text/plain')
    response.end(stdout.slice(bodyAt), 'latin1')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/dtree.git`
}
