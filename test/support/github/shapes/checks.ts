import type { CheckOptions, CheckRun, Status, WorkflowRun } from '../model/checks.ts';
import type { Repo } from '../model/repo.ts';
import { repoShape } from './repo.ts';
import { links, userShape } from './user.ts';

const times = ({ createdAt }: Repo) => ({ created_at: createdAt, updated_at: createdAt });

function appShape(repo: Repo, slug = '') {
  const url = `${repo.site.url}/apps/${slug}`;
  const id = slug === 'github-actions' ? 15368 : Buffer.from(slug).reduce((sum, byte) => sum + byte, 0);
  return {
    ...{ id, node_id: `A_${id}`, slug, name: slug, description: null, owner: userShape(repo.site, repo.owner) },
    ...{ external_url: url, html_url: url, permissions: {}, events: [], ...times(repo) },
  };
}

export function checkRunShape(repo: Repo, run: CheckRun) {
  const { id, name, conclusion = null, output, annotations = [] } = run;
  const url = `${repo.apiUrl}/check-runs/${id}`;
  const html_url = `${repo.htmlUrl}/runs/${id}`;
  return {
    ...{ id, node_id: `CR_${id}`, name, head_sha: run.sha, external_id: null, url, html_url, details_url: html_url },
    status: conclusion ? 'completed' : (run.status ?? 'in_progress'),
    conclusion,
    started_at: run.startedAt,
    completed_at: conclusion && run.startedAt,
    output: {
      ...{ title: null, summary: null, text: null, ...output },
      ...{ annotations_count: annotations.length, annotations_url: `${url}/annotations` },
    },
    check_suite: { id: run.suite },
    app: appShape(repo, run.app),
    pull_requests: [],
  };
}

export function jobShape(repo: Repo, run: CheckRun) {
  const { id, node_id, name, head_sha, url, html_url, status, conclusion, started_at, completed_at } = checkRunShape(
    repo,
    run,
  );
  return {
    ...{
      id,
      node_id,
      name,
      head_sha,
      url,
      html_url,
      status,
      conclusion,
      started_at,
      completed_at,
      created_at: started_at,
    },
    ...{ run_id: run.suite, run_url: `${repo.apiUrl}/actions/runs/${run.suite}`, check_run_url: url, labels: [] },
    ...{ runner_id: null, runner_name: null, runner_group_id: null, runner_group_name: null },
    ...{ workflow_name: null, head_branch: null },
  };
}

export function annotationShape({
  path,
  line,
  message,
  level = 'failure',
}: NonNullable<CheckOptions['annotations']>[0]) {
  return {
    ...{ path, message, annotation_level: level, start_line: line, end_line: line, blob_href: '' },
    ...{ start_column: null, end_column: null, title: null, raw_details: null },
  };
}

export function statusShape(repo: Repo, { id, sha, context, state, description }: Status) {
  return {
    ...{ id, node_id: `SC_${id}`, context, state, description: description ?? null, ...times(repo) },
    ...{ url: `${repo.apiUrl}/statuses/${sha}`, target_url: `${repo.site.url}/builds/${id}`, avatar_url: null },
  };
}

function standing(repo: Repo, { id, sha, state }: WorkflowRun) {
  if (state === 'queued' || state === 'in_progress') return { status: state, conclusion: null };
  if (state) return { status: 'completed', conclusion: state };
  const jobs = repo.checks.latestRuns(sha).filter(({ suite }) => suite === id);
  if (jobs.length === 0 || jobs.some(({ conclusion }) => !conclusion))
    return { status: 'in_progress', conclusion: null };
  const has = (...some: string[]) => jobs.some(({ conclusion = '' }) => some.includes(conclusion));
  const unfailed = has('cancelled') ? 'cancelled' : 'success';
  return { status: 'completed', conclusion: has('failure', 'timed_out') ? 'failure' : unfailed };
}

export function workflowRunShape(repo: Repo, run: WorkflowRun) {
  const { id, sha, workflow } = run;
  const url = `${repo.apiUrl}/actions/runs/${id}`;
  const name = workflow.replace(/\.ya?ml$/, '');
  return {
    ...links(url, 'jobs logs check_suite artifacts cancel rerun workflow'),
    ...standing(repo, run),
    ...{ id, node_id: `WFR_${id}`, name, display_title: name, path: `.github/workflows/${workflow}` },
    ...{
      url,
      html_url: `${repo.htmlUrl}/actions/runs/${id}`,
      check_suite_id: id,
      run_number: 1,
      run_attempt: run.attempt ?? 1,
    },
    workflow_id: repo.checks.workflowRuns.findIndex((one) => one.workflow === workflow) + 1,
    ...{ event: run.event ?? 'pull_request', head_sha: sha, head_branch: null, head_commit: null, pull_requests: [] },
    ...{ repository: repoShape(repo), head_repository: repoShape(repo), ...times(repo) },
  };
}
