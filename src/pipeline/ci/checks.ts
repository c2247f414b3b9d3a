import { oneLine, plural, truncate } from '../../core/text.ts';
import type { CheckRun, CommitChecks, CommitStatus, WorkflowRun } from '../../github/checks.ts';

/** `broken` ended without judging the code, so no edit can repair it. */
export type CheckState = 'pending' | 'failed' | 'approval' | 'broken' | 'passed' | 'skipped';

export interface Check {
  name: string;
  state: CheckState;
  /** GitHub's own word for it. */
  result: string;
  url: string | undefined;
  /** What the check says of itself. */
  output: string;
  run?: CheckRun;
  /** That of a job. Without a `run`, this entry stands for the workflow itself. */
  workflow?: WorkflowRun;
}

const STATES: Record<string, CheckState> = {
  success: 'passed',
  neutral: 'passed',
  skipped: 'skipped',
  failure: 'failed',
  // Code that hangs ends so.
  timed_out: 'failed',
  action_required: 'approval',
  waiting: 'approval',
  queued: 'pending',
  in_progress: 'pending',
  requested: 'pending',
  pending: 'pending',
  expected: 'pending',
};
const MAX_NAMED = 10;

/** One entry for each check run's latest attempt and each status, and for each workflow that its jobs do not show. */
export function checksOf({ runs, statuses, workflows }: CommitChecks): Check[] {
  const keyOf = ({ workflow_id, event }: WorkflowRun): string => `${workflow_id} ${event}`;
  const current = latest(workflows, keyOf);
  const suites = new Map(workflows.map((workflow) => [workflow.check_suite_id, workflow]));
  const isCurrent = new Set(current);
  const wasReplaced = (run: CheckRun): boolean => {
    const workflow = suites.get(run.check_suite?.id);
    return run.conclusion === 'cancelled' && workflow !== undefined && !isCurrent.has(workflow);
  };
  // Two workflows may each have a job of one name, and the pass of one must not hide the other's failure.
  const jobs = latest(runs, (run) => {
    const workflow = suites.get(run.check_suite?.id);
    const origin = isActions(run) ? (workflow ? keyOf(workflow) : run.check_suite?.id) : run.app?.slug;
    return `${origin}\n${run.name}`;
  })
    .filter((run) => !wasReplaced(run))
    .map((run): Check => ({ ...fromRun(run), workflow: suites.get(run.check_suite?.id) }));
  const shown = new Set(jobs.map(({ run, state }) => `${run?.check_suite?.id} ${state}`));
  const hidden = current.flatMap((workflow) => {
    const check = fromWorkflow(workflow);
    if (['passed', 'skipped'].includes(check.state) || shown.has(`${workflow.check_suite_id} ${check.state}`))
      return [];
    const hasFailedJob = shown.has(`${workflow.check_suite_id} failed`);
    if (check.state === 'broken' && hasFailedJob) return [];
    return [check.state === 'failed' ? { ...check, state: 'broken' as const } : check];
  });
  return [...jobs, ...statuses.map(fromStatus), ...hidden];
}

/** Required checks that nothing has reported yet. GitHub calls them expected. */
export function expectedChecks(required: string[], checks: Check[]): Check[] {
  const reported = new Set(checks.map(({ name }) => name));
  return required.map((name) => check(name, 'expected', null)).filter(({ name }) => !reported.has(name));
}

export function isActions(run: CheckRun): boolean {
  return run.app?.slug === 'github-actions';
}

export function inState(checks: Check[], state: CheckState): Check[] {
  return checks.filter((check) => check.state === state);
}

/** Such as `test (failure), lint (timed out)`. */
export function listChecks(checks: Check[]): string {
  const named = checks.slice(0, MAX_NAMED).map(({ name, result }) => `${name} (${result})`);
  return [...named, ...(checks.length > MAX_NAMED ? [plural(checks.length - MAX_NAMED, 'other')] : [])].join(', ');
}

function latest<T extends { id: number }>(items: T[], keyOf: (item: T) => string): T[] {
  return [...new Map(items.toSorted((a, b) => a.id - b.id).map((item) => [keyOf(item), item])).values()];
}

function check(name: string, result: string, url: string | null, output = ''): Check {
  const state = STATES[result] ?? 'broken';
  return {
    name: truncate(oneLine(name), 200),
    state,
    result: result.replaceAll('_', ' '),
    url: url ?? undefined,
    output,
  };
}

function fromRun(run: CheckRun): Check {
  const { title, summary, text } = run.output;
  const output = [title, summary, text].filter(Boolean).join('\n\n');
  return { ...check(run.name, run.conclusion ?? run.status, run.html_url, output), run };
}

function fromStatus({ context, state, target_url, description }: CommitStatus): Check {
  return check(context, state, target_url, description ?? '');
}

function fromWorkflow(workflow: WorkflowRun): Check {
  const { name, conclusion, status, html_url } = workflow;
  return { ...check(`workflow ${name ?? ''}`, conclusion ?? status ?? 'pending', html_url), workflow };
}
