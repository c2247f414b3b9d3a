import { spawn } from 'node:child_process';
import { buffer } from 'node:stream/consumers';
import { GIT_ENV } from '../git.ts';
import type { Answer } from '../http.ts';
import type { Site } from './model/site.ts';
import type { LoggedRequest } from './request.ts';

const GIT_PATH = /^\/([^/]+)\/([^/]+?)(\.wiki)?(?:\.git)?(\/info\/refs|\/git-upload-pack|\/git-receive-pack)$/;

export async function answerGit(site: Site, request: LoggedRequest, body: Buffer): Promise<Answer> {
  const [, owner = '', name = '', wiki, service] = GIT_PATH.exec(request.path) ?? [];
  if (!service) return { status: 404, body: 'Not Found' };
  const account = site.accounts.withToken(request.token);
  if (request.token !== undefined && !account) return challenge('Invalid username or token.');

  const repo = site.findRepo(owner, name);
  const store = wiki ? repo?.wiki : repo;
  // Without credentials, a missing repository or wiki looks exactly like a private one.
  if (!repo?.allows(account, 'read') || !store?.exists) {
    return account ? { status: 404, body: 'Repository not found.' } : challenge('Repository not found.');
  }
  const mayPush = repo.allows(account, 'write') || (!wiki && repo.invitesEditsBy(account));
  if ((request.query.service ?? service).endsWith('git-receive-pack') && !mayPush) {
    if (!account) return challenge('No anonymous write access.');
    return { status: 403, body: `Permission to ${repo.fullName}${wiki ?? ''}.git denied to ${account.login}.` };
  }

  const answer = await runBackend(store.dir, service, request, body);
  if (request.kind === 'git-push') site.actingAs(account, () => store.refsChanged());
  return answer;
}

function challenge(body: string): Answer {
  return { status: 401, headers: { 'www-authenticate': 'Basic realm="GitHub"' }, body };
}

async function runBackend(dir: string, service: string, request: LoggedRequest, body: Buffer): Promise<Answer> {
  const env = {
    ...GIT_ENV,
    GIT_PROJECT_ROOT: dir,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: `${request.headers['git-protocol'] ?? ''}`,
    PATH_INFO: service,
    REQUEST_METHOD: request.method,
    QUERY_STRING: `${new URLSearchParams(request.query)}`,
    CONTENT_TYPE: request.headers['content-type'],
  };
  const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  // The backend may answer and exit without reading its input.
  backend.stdin.on('error', () => {}).end(body);
  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  return { status: Number.parseInt(Status, 10), headers, body: output.subarray(end + 4) };
}
