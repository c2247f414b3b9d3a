import type { Answer } from '../../http.ts';
import { ApiError, found } from '../errors.ts';
import type { Site } from '../model/site.ts';
import type { LoggedRequest } from '../request.ts';
import { type Call, demand, paginate, type Routes } from '../route.ts';
import { annotationShape, checkRunShape, jobShape, statusShape, workflowRunShape } from '../shapes/checks.ts';
import { repoShape } from '../shapes/repo.ts';

/** A page inside an object that also counts all items. */
function counted<T>(call: Call, key: string, items: T[], shape: (item: T) => unknown, more = {}): Answer {
  const page = paginate(call, items, shape);
  return { ...page, body: { total_count: items.length, [key]: page.body, ...more } };
}

const commitOf = ({ repo, params }: Call) => found(repo.findCommit(params.ref));
const runOf = ({ repo }: Call, id: string) => found(repo.checks.runs.find((run) => run.id === Number(id)));
const workflowOf = ({ repo, params }: Call) =>
  found(repo.checks.workflowRuns.find(({ id }) => id === Number(params.run_id)));

export const checkRoutes: Routes = {
  'GET /repos/{owner}/{repo}/commits/{ref}/check-runs': (call) => {
    const { checks } = call.repo;
    if (call.repo.private && call.account.fineGrained)
      throw new ApiError(403, 'Resource not accessible by personal access token');
    const sha = commitOf(call);
    const runs = call.query.filter === 'all' ? checks.runs.filter((run) => run.sha === sha) : checks.latestRuns(sha);
    return counted(call, 'check_runs', runs.toReversed(), (run) => checkRunShape(call.repo, run));
  },

  'GET /repos/{owner}/{repo}/commits/{ref}/status': (call) => {
    const { repo } = call;
    const sha = commitOf(call);
    const statuses = repo.checks.latestStatuses(sha);
    const has = (...states: string[]) => statuses.some(({ state }) => states.includes(state));
    const unfailed = statuses.length === 0 || has('pending') ? 'pending' : 'success';
    const commit_url = `${repo.apiUrl}/commits/${sha}`;
    return counted(call, 'statuses', statuses, (status) => statusShape(repo, status), {
      state: has('failure', 'error') ? 'failure' : unfailed,
      ...{ sha, commit_url, url: `${commit_url}/status`, repository: repoShape(repo) },
    });
  },

  'GET /repos/{owner}/{repo}/check-runs/{check_run_id}/annotations': (call) =>
    paginate(call, runOf(call, call.params.check_run_id).annotations ?? [], annotationShape),

  'GET /repos/{owner}/{repo}/actions/runs': (call) => {
    const { head_sha } = call.query;
    const runs = call.repo.checks.workflowRuns.filter(({ sha }) => !head_sha || sha === head_sha);
    return counted(call, 'workflow_runs', runs.toReversed(), (run) => workflowRunShape(call.repo, run));
  },

  'GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs': (call) => {
    const { id, sha } = workflowOf(call);
    const jobs = call.repo.checks.latestRuns(sha).filter(({ suite }) => suite === id);
    return counted(call, 'jobs', jobs, (job) => jobShape(call.repo, job));
  },

  'POST /repos/{owner}/{repo}/actions/runs/{run_id}/rerun-failed-jobs': (call) => {
    demand(call, 'write');
    call.repo.checks.rerun(workflowOf(call));
    return { status: 201, body: {} };
  },

  'GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs': (call) => {
    if (!call.account) throw new ApiError(403, 'Must have admin rights to Repository.');
    const { id, app, log } = runOf(call, call.params.job_id);
    if (app !== 'github-actions') throw new ApiError(404, 'Not Found');
    if (log === undefined) throw new ApiError(410, 'Gone');
    return { status: 302, headers: { location: `${call.site.url}/_logs/${id}?sig=signed` } };
  },
};

/** Stands for the storage host that a log's link leads to. */
export function answerDownload(site: Site, request: LoggedRequest): Answer {
  if (request.headers.authorization) throw new Error("A log's link was sent a token");
  const id = Number(request.path.split('/').at(-1));
  const run = [...site.repos.values()].flatMap((repo) => repo.checks.runs).find((one) => one.id === id);
  return run && request.query.sig === 'signed' ? { status: 200, body: run.log } : { status: 403, body: 'Expired' };
}
