import type { RepoRef } from '../core/references.ts';
import { httpFetch } from '../system/http.ts';
import { timeLimited } from '../system/time-limit.ts';
import type { GitHub } from './client.ts';
import { pathOf } from './comments.ts';
import { GitHubError } from './errors.ts';

export interface Annotation {
  path: string;
  start_line: number;
  annotation_level: string | null;
  message: string | null;
}

const DOWNLOAD_TIMEOUT_MS = 10 * 60_000;

/** The first hundred. */
export async function listAnnotations(github: GitHub, repo: RepoRef, check_run_id: number): Promise<Annotation[]> {
  const { data } = await github.read({ action: "read a check's annotations", permission: 'checks: read' }, (api) =>
    api.request('GET /repos/{owner}/{repo}/check-runs/{check_run_id}/annotations', {
      ...pathOf(repo),
      check_run_id,
      per_page: 100,
    }),
  );
  return data;
}

/** The log of an Actions job, piece by piece. Its link is signed and leads to another host, so it gets no token. */
export async function* jobLog(
  github: GitHub,
  repo: RepoRef,
  job_id: number,
  signal: AbortSignal,
): AsyncIterable<string> {
  const { headers } = await github.read({ action: "read a job's log", permission: 'actions: read' }, (api) =>
    api.request('GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs', {
      ...pathOf(repo),
      job_id,
      request: { redirect: 'manual' },
    }),
  );
  let status: number | undefined;
  try {
    const response = await httpFetch(headers.location ?? '', { signal: timeLimited(signal, DOWNLOAD_TIMEOUT_MS) });
    const body = (response.body as unknown as NodeJS.ReadableStream).setEncoding('utf8');
    if (response.ok) return yield* body as AsyncIterable<string>;
    status = response.status;
    body.resume();
  } catch {
    // The error's own text would show the signed link.
    signal.throwIfAborted();
  }
  const cause = status ? `its host answered ${status}` : 'the connection failed';
  throw new GitHubError(`Could not download a job's log: ${cause}.`, status);
}
