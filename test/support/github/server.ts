import { type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { type Answer, type Loopback, listen, send } from '../http.ts';
import { ApiError } from './errors.ts';
import type { Fault } from './faults.ts';
import { answerGit } from './git-http.ts';
import type { Account, Permission } from './model/accounts.ts';
import { Repo, type RepoOptions } from './model/repo.ts';
import { Site } from './model/site.ts';
import { describeRequest, isForApps, type LoggedRequest, matches, type RequestFilter } from './request.ts';
import { answerRest } from './rest.ts';
import { answerDownload } from './routes/checks.ts';

export class FakeGitHub extends Site {
  readonly log: LoggedRequest[] = [];
  #faults: { filter: RequestFilter; fault: Fault; left: number }[] = [];
  #server: Loopback | undefined;

  static async start(dir: string): Promise<FakeGitHub> {
    const github = new FakeGitHub(dir);
    github.#server = await listen(github.#serve.bind(github), (error) => github.problems.push(`${error.stack}`));
    github.url = github.#server.url;
    return github;
  }

  async close(): Promise<void> {
    const server = this.#server;
    this.#server = undefined;
    await server?.close();
    await this.idle();
  }

  createRepo(fullName = 'acme/shop', options: RepoOptions = {}): Repo {
    return new Repo(this, fullName, options);
  }

  addUser(login: string, permission: Permission = 'none'): Account {
    return this.accounts.add(login, permission, login.endsWith('[bot]') ? 'Bot' : 'User');
  }

  requests(filter: RequestFilter = {}): LoggedRequest[] {
    return this.log.filter((request) => matches(request, filter));
  }

  clearLog(): void {
    this.log.length = 0;
  }

  inject(filter: RequestFilter, fault: Fault): void {
    this.#faults.push({ filter, fault, left: fault.times ?? 1 });
  }

  clearFaults(): void {
    this.#faults = [];
  }

  async #serve(incoming: IncomingMessage, raw: Buffer, response: ServerResponse): Promise<void> {
    const request = describeRequest(incoming, raw);
    this.log.push(request);
    const fault = this.#takeFault(request);
    const applied = fault.after ? await this.#answer(request, raw) : undefined;
    await fault.run?.(request);
    if (fault.drop) response.destroy();
    if (fault.drop || fault.hang) return;
    const answer = fault.status
      ? { status: fault.status, headers: fault.headers, body: fault.body ?? { message: STATUS_CODES[fault.status] } }
      : (applied ?? (await this.#answer(request, raw)));
    request.status = answer.status;
    if (request.kind === 'api') request.response = answer.body;
    send(response, answer);
  }

  #takeFault(request: LoggedRequest): Fault {
    const entry = this.#faults.find(({ filter, left }) => left > 0 && matches(request, filter));
    if (!entry) return {};
    entry.left--;
    return entry.fault;
  }

  async #answer(request: LoggedRequest, raw: Buffer): Promise<Answer> {
    if (request.kind === 'download') return answerDownload(this, request);
    if (request.kind !== 'api') return answerGit(this, request, raw);
    try {
      return await this.#answerApi(request);
    } catch (error) {
      if (error instanceof ApiError) return error.answer;
      throw error;
    }
  }

  async #answerApi(request: LoggedRequest): Promise<Answer> {
    if (!request.headers['user-agent'])
      throw new ApiError(403, 'Please make sure your request has a User-Agent header');
    if (request.headers.authorization && !this.accounts.withToken(request.token) && !isForApps(request)) {
      throw new ApiError(401, 'Bad credentials');
    }
    if (request.body === null) throw new ApiError(400, 'Problems parsing JSON');
    if (request.path !== '/graphql' || request.method !== 'POST') {
      return this.actingAs(this.accounts.withToken(request.token), () => answerRest(this, request));
    }
    // GitHub's schema is slow to load, and most tests never need it.
    const { answerGraphql } = await import('./graphql/execute.ts');
    return answerGraphql(this, request);
  }
}
