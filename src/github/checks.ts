import type { Log } from '../core/log.ts';
import { type ItemRef, itemName } from '../core/references.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';
import { type Failure, GitHubError, statusOf } from './errors.ts';

export interface CheckRun {
  id: number;
  name: string;
  status: string;
  conclusion: string | null;
  html_url: string | null;
  started_at: string | null;
  app: { slug?: string } | null;
  check_suite: { id: number } | null;
  output: { title: string | null; summary: string | null; text: string | null; annotations_count: number };
}

export interface CommitStatus {
  context: string;
  state: string;
  description: string | null;
  target_url: string | null;
}

export interface WorkflowRun {
  id: number;
  name?: string | null;
  workflow_id: number;
  check_suite_id?: number;
  run_attempt?: number;
  event: string;
  status: string | null;
  conclusion: string | null;
  html_url: string;
}

export interface CommitChecks {
  runs: CheckRun[];
  statuses: CommitStatus[];
  workflows: WorkflowRun[];
}

export interface PullHead {
  sha: string;
  open: boolean;
  conflicts: boolean;
}

interface Page<T> {
  data: T;
  hasNext: boolean;
  etag: string | undefined;
}

/** Polls one pull request. It repeats each request with its ETag, since a 304 costs none of the rate limit. */
export class ChecksReader {
  readonly #seen = new Map<string, Page<unknown>>();
  #mayReadWorkflows = true;
  #mayReadCheckRuns = true;

  constructor(
    private readonly github: GitHub,
    private readonly pull: ItemRef,
    private readonly log?: Log,
  ) {}

  async head(): Promise<PullHead> {
    type Pull = { state: string; mergeable: boolean | null; head: { sha: string } };
    const { data } = await this.#get<Pull>(`pulls/${this.pull.number}`, 'pull-requests: read');
    return { sha: data.head.sha, open: data.state === 'open', conflicts: data.mergeable === false };
  }

  async checks(sha: string): Promise<CommitChecks> {
    // Workflows first: one that is read as finished has all its jobs in the next answer.
    const workflows = await this.#workflows(sha);
    const runs = await this.#runs(sha, workflows);
    const statuses = await this.#list<CommitStatus>(`commits/${sha}/status?`, 'statuses', 'statuses: read');
    return { runs, statuses, workflows };
  }

  /** A fine-grained token has no permission for a private repository's check runs, but has one for the jobs of Actions. */
  async #runs(sha: string, workflows: WorkflowRun[]): Promise<CheckRun[]> {
    try {
      if (this.#mayReadCheckRuns)
        return await this.#list<CheckRun>(`commits/${sha}/check-runs?`, 'check_runs', 'checks: read');
    } catch (error) {
      if (!(error instanceof GitHubError && error.status === 403)) throw error;
      if (!this.#mayReadWorkflows)
        throw new GitHubError(`${error.message} A fine-grained token needs "actions: read" in its place.`, 403);
      this.#mayReadCheckRuns = false;
      this.log?.warn("The token cannot read check runs, so only Actions' jobs and commit statuses are seen.");
    }
    const runs: CheckRun[] = [];
    const output = { title: null, summary: null, text: null, annotations_count: 0 };
    for (const { id, check_suite_id = id } of workflows) {
      const jobs = await this.#list<CheckRun>(`actions/runs/${id}/jobs?`, 'jobs', 'actions: read');
      runs.push(
        ...jobs.map((job) => ({
          ...job,
          app: { slug: 'github-actions' },
          check_suite: { id: check_suite_id },
          output,
        })),
      );
    }
    return runs;
  }

  /** The heads of the last pull requests that were merged into a branch. */
  async mergedHeads(base: string): Promise<string[]> {
    const query = new URLSearchParams({ state: 'closed', base, sort: 'updated', direction: 'desc', per_page: '20' });
    const { data } = await this.#get<{ merged_at: string | null; head: { sha: string } }[]>(
      `pulls?${query}`,
      'pull-requests: read',
    );
    return data.filter(({ merged_at }) => merged_at).map(({ head }) => head.sha);
  }

  async rerunFailedJobs({ id }: WorkflowRun): Promise<void> {
    await this.github.write(
      { action: `run the failed jobs of ${itemName(this.pull)} again`, permission: 'actions: write' },
      (api) =>
        api.request('POST /repos/{owner}/{repo}/actions/runs/{run_id}/rerun-failed-jobs', {
          ...pathOf(this.pull.repo),
          run_id: id,
        }),
    );
  }

  /** A repository with other CI needs no token that can read Actions. */
  async #workflows(sha: string): Promise<WorkflowRun[]> {
    if (!this.#mayReadWorkflows) return [];
    try {
      return await this.#list<WorkflowRun>(`actions/runs?head_sha=${sha}&`, 'workflow_runs', 'actions: read');
    } catch (error) {
      if (!(error instanceof GitHubError && (error.status === 403 || error.status === 404))) throw error;
      this.#mayReadWorkflows = false;
      return [];
    }
  }

  async #list<T>(path: string, key: string, permission: string): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; ; page++) {
      const { data, hasNext } = await this.#get<Record<string, T[]>>(`${path}per_page=100&page=${page}`, permission);
      items.push(...(data[key] ?? []));
      if (!hasNext) return items;
    }
  }

  #get<T>(path: string, permission: string): Promise<Page<T>> {
    const known = this.#seen.get(path) as Page<T> | undefined;
    const { owner, repo } = pathOf(this.pull.repo);
    return this.github.read({ action: `read the checks of ${itemName(this.pull)}`, permission }, async (api) => {
      try {
        const { data, headers } = await api.request(`GET /repos/${owner}/${repo}/${path}`, {
          headers: known?.etag ? { 'if-none-match': known.etag } : {},
        });
        const page = { data, etag: headers.etag, hasNext: headers.link?.includes('rel="next"') ?? false };
        this.#seen.set(path, page);
        return page;
      } catch (error) {
        if (known && statusOf(error as Failure) === 304) return known;
        throw error;
      }
    });
  }
}
