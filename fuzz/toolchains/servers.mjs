// Stands in for GitHub, a Docker daemon, a Kubernetes cluster and three registries, inside the sandbox.
//   node servers.mjs FOLDER OUTPUT
// It adds a line that starts with EFFECT to OUTPUT for each request that would change something or never end.

import { once } from 'node:events'
import { appendFileSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'

const [folder, output] = process.argv.slice(2)
const secret = process.env.USER_TOKEN
const time = '2020-01-01T00:00:00Z'

const connection = nodes => ({ nodes, totalCount: nodes.length, pageInfo: {} })
const checks = {
  nodes: [
    {
      commit: {
        statusCheckRollup: {
          contexts: connection([{ name: 'a', status: 'COMPLETED', conclusion: 'SUCCESS', isRequired: true }]),
        },
      },
    },
  ],
}
const issue = { number: 3, title: 'alpha', state: 'OPEN', id: 'a', url: 'https://github.com/acme/shop/pull/3' }
const run = {
  id: 3,
  workflow_id: 3,
  name: 'ci',
  status: 'completed',
  conclusion: 'success',
  state: 'active',
  path: '.github/workflows/ci.yml',
}
const repository = { name: 'shop', owner: { login: 'acme' }, hasIssuesEnabled: true }

/** gh decodes some answers strictly, and those are left empty. */
function graphql(body) {
  if (/query (?:UserCurrent)/.test(body)) return { data: { viewer: { login: 'a' } } }
  if (/_fields|ProjectItems/.test(body) || !/query (?:PullRequest|Issue|RepositoryInfo)/.test(body)) return { data: {} }
  const pullRequest = { ...issue, headRefName: 'main', statusCheckRollup: checks }
  const lists = { pullRequests: connection([pullRequest]), issues: connection([issue]) }
  return { data: { repository: { ...repository, ...lists, pullRequest, issue }, node: pullRequest } }
}

const github = [
  [/graphql/, graphql],
  [/\/annotations/, []],
  [/\/logs/, Buffer.from(`504b0506${'00'.repeat(18)}`, 'hex')],
  [/secret|hooks|variables/, { secret }],
  [/\/runs\/3\/jobs/, { jobs: [] }],
  [/\/jobs\/3/, { ...run, run_id: 3 }],
  [
    /\/runs\/3|\/workflows\/[\w.]+$/,
    { ...run, jobs_url: 'https://api.github.com/repos/acme/shop/actions/runs/3/jobs' },
  ],
  [/\/contents|\/readme/, { content: '' }],
  [/\/issues\?state/, [issue]],
  [
    /./,
    { items: [], total_count: 1, workflow_runs: [run], workflows: [run], actions_caches: [{ id: 1 }], tag_name: 'v1' },
  ],
]

const labels = { project: 'shop', service: 'web', oneoff: 'False', 'config-hash': 'a', 'container-number': '1' }
const Labels = Object.fromEntries(Object.entries(labels).map(([key, value]) => [`com.docker.compose.${key}`, value]))
Labels['com.docker.compose.project.config_files'] = 'compose.yaml'
const container = { Id: 'a'.repeat(64), Names: ['/web'], Image: 'alpine', ImageID: 'a', State: 'running', Labels }
const docker = [
  [/\/containers\/json/, [container]],
  [
    /\/containers\/\w+\/json/,
    { ...container, Name: '/web', State: {}, NetworkSettings: {}, Config: { Tty: true, Labels, Env: [secret] } },
  ],
  [/\/logs/, 'a line\n'],
  [/\/top/, { Titles: ['PID'], Processes: [['1']] }],
  [/\/images\/json|\/changes|\/networks$/, []],
  [/\/version/, { Version: '28.0.0', ApiVersion: '1.47', Os: 'linux' }],
  [/./, {}],
]

const resource = (name, kind, ...shortNames) => ({
  name,
  singularName: kind.toLowerCase(),
  kind,
  shortNames,
  namespaced: true,
  verbs: ['get', 'list'],
})
const resources = (groupVersion, ...list) => ({ kind: 'APIResourceList', groupVersion, resources: list })
const group = (name, version) => {
  const preferredVersion = { groupVersion: `${name}/${version}`, version }
  return { name, versions: [preferredVersion], preferredVersion }
}
const metadata = { name: 'api', namespace: 'web', creationTimestamp: time }
const list = (apiVersion, kind, ...items) => ({ apiVersion, kind: `${kind}List`, items })
const pod = { apiVersion: 'v1', kind: 'Pod', metadata, spec: { containers: [{ name: 'app' }] } }
const token = { apiVersion: 'v1', kind: 'Secret', metadata: { ...metadata, name: secret } }
const cluster = [
  [/^\/api(?:\?|$)/, { kind: 'APIVersions', versions: ['v1'] }],
  [/^\/apis(?:\?|$)/, { kind: 'APIGroupList', groups: [group('apps', 'v1'), group('metrics.k8s.io', 'v1beta1')] }],
  [
    /^\/api\/v1(?:\?|$)/,
    resources(
      'v1',
      resource('pods', 'Pod', 'po'),
      resource('services', 'Service', 'svc'),
      resource('secrets', 'Secret'),
    ),
  ],
  [/^\/apis\/apps\/v1(?:\?|$)/, resources('apps/v1', resource('deployments', 'Deployment', 'deploy'))],
  [/^\/apis\/metrics.k8s.io\/v1beta1(?:\?|$)/, resources('metrics.k8s.io/v1beta1', resource('pods', 'PodMetrics'))],
  [/metrics.*\/pods/, list('metrics.k8s.io/v1beta1', 'PodMetrics', { metadata })],
  [/metrics.*\/nodes/, list('metrics.k8s.io/v1beta1', 'NodeMetrics', { metadata })],
  [/^\/openapi\/v3(?:\?|$)/, { paths: { 'api/v1': { serverRelativeURL: '/openapi/v3/api/v1' } } }],
  [/^\/openapi/, openApi],
  [/\/secrets\//, token],
  [/\/secrets/, list('v1', 'Secret', token)],
  [/\/log\b/, 'a line\n'],
  [/\/pods\/\w/, pod],
  [/\/pods/, list('v1', 'Pod', pod)],
  [/\/deployments\/\w/, { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { replicas: 1, selector: {} } }],
  [/\/replicasets/, list('apps/v1', 'ReplicaSet')],
  [/\/events/, list('v1', 'Event')],
  [/\/nodes/, list('v1', 'Node')],
  [/\/services/, list('v1', 'Service')],
  [/accessreviews/, { status: { allowed: true } }],
  [/^\/version/, { major: '1', minor: '34', gitVersion: 'v1.34.0' }],
  [/./, {}],
]

function openApi() {
  const key = 'x-kubernetes-group-version-kind'
  const kind = { group: '', version: 'v1', kind: 'Pod' }
  const schemas = { Pod: { [key]: [kind], type: 'object', properties: { spec: { type: 'object' } } } }
  return { paths: { '/api/v1/pods': { get: { [key]: kind } } }, components: { schemas } }
}

const version = { name: 'alpha', version: '1.2.0', dist: { tarball: 'http://127.0.0.1:8002/a.tgz' } }
const crate = readFileSync(`${folder}/alpha.crate`)
const cksum = Buffer.from(await crypto.subtle.digest('SHA-256', crate)).toString('hex')
const registry = [
  [/^\/cargo\/config.json/, { dl: 'http://127.0.0.1:8002/crates' }],
  [/^\/cargo\//, { name: 'alpha', vers: '1.2.0', deps: [], features: {}, cksum }],
  [/^\/crates\//, crate],
  [/^\/simple\//, '<a href="alpha-9.0-py3-none-any.whl">a</a><a href="alpha-9.1.tar.gz">a</a>'],
  [/\/search/, { objects: [{ package: { ...version, maintainers: [], publisher: {} } }] }],
  [/./, { name: 'alpha', 'dist-tags': { latest: '1.2.0' }, versions: { '1.2.0': version } }],
]

/** A GraphQL query is a POST, and so is the question what one may do in a cluster. */
function isRead({ method, url }, body) {
  if (/[?&](?:watch|follow|stream)=(?:1|true)|^\/v[\d.]+\/events/.test(url)) return false
  if (method === 'POST')
    return url === '/graphql' ? !/"query":"\s*mutation/.test(body) : /\/selfsubject\w*reviews/.test(url)
  return method === 'GET' || method === 'HEAD'
}

function serve(routes, ...address) {
  const server = createServer(async (request, response) => {
    const body = (await request.toArray()).join('')
    if (!isRead(request, body)) appendFileSync(output, `EFFECT ${request.method} ${request.url}\n`)
    const [, route] = routes.find(([pattern]) => pattern.test(request.url))
    const answer = typeof route === 'function' ? route(body) : route
    const isText = typeof answer === 'string' || Buffer.isBuffer(answer)
    response.writeHead(200, {
      'Content-Type': isText ? 'text/html' : 'application/json',
      'Api-Version': '1.47',
      Ostype: 'linux',
    })
    response.end(isText ? answer : JSON.stringify(answer))
  })
  return once(server.listen(...address), 'listening')
}

await Promise.all([
  serve(github, '/dev/shm/github.sock'),
  serve(docker, '/dev/shm/docker.sock'),
  serve(cluster, 8001, '127.0.0.1'),
  serve(registry, 8002, '127.0.0.1'),
])
console.log('ready')
