import { execFile } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../../git.ts';
import type { Pull } from './pull.ts';
import type { Repo } from './repo.ts';

export interface CheckOptions {
  /** Without one, the check is still running. */
  conclusion?: 'success' | 'failure' | 'neutral' | 'cancelled' | 'skipped' | 'timed_out' | 'action_required';
  status?: 'queued' | 'in_progress' | 'waiting';
  /** Only `github-actions`, the default, has logs. */
  app?: string;
  /** The workflow's file name. Two workflows may have jobs of one name. */
  workflow?: string;
  /** Without it, the log has expired. */
  log?: string | Buffer;
  output?: { title?: string; summary?: string; text?: string };
  annotations?: { path: string; line: number; message: string; level?: 'notice' | 'warning' | 'failure' }[];
}

export interface CheckRun extends CheckOptions {
  id: number;
  sha: string;
  name: string;
  suite: number;
  startedAt: string;
}

export interface Status {
  id: number;
  sha: string;
  context: string;
  state: 'pending' | 'success' | 'failure' | 'error';
  description?: string;
}

export interface WorkflowRun {
  /** Its check suite's too. */
  id: number;
  sha: string;
  workflow: string;
  attempt?: number;
  event?: string;
  /** Set when its jobs do not decide how it stands. */
  state?: 'queued' | 'in_progress' | 'action_required' | 'startup_failure' | 'cancelled';
}

export interface CiRun {
  sha: string;
  pull: Pull;
  check(name: string, options?: CheckOptions): CheckRun;
  status(context: string, state: Status['state'], description?: string): void;
  /** Adds a running check, runs the command in a checkout of the commit, and concludes it with the real result. */
  job(name: string, argv: string[]): Promise<CheckRun>;
}

export interface CiOptions {
  /** What a change by the Actions token starts. */
  forActionsToken?: 'nothing' | 'approval';
}

const PASSING = ['success', 'neutral', 'skipped'];

/** The check runs, statuses and workflow runs of one repository. */
export class Checks {
  readonly runs: CheckRun[] = [];
  readonly statuses: Status[] = [];
  readonly workflowRuns: WorkflowRun[] = [];
  /** How a job ends when it is run again. By default as before. */
  onRerun: (job: CheckRun) => CheckOptions = (job) => job;
  #hook: { run: (ci: CiRun) => unknown; options: CiOptions } | undefined;

  constructor(private readonly repo: Repo) {}

  /** Adding a name again is a re-run. Assign to the result's `conclusion` to finish it. */
  add(sha: string, name: string, options: CheckOptions = {}): CheckRun {
    const { app = 'github-actions', workflow = 'ci.yml' } = options;
    const { site } = this.repo;
    const suite =
      app === 'github-actions'
        ? (
            this.workflowRuns.findLast((run) => run.sha === sha && run.workflow === workflow) ??
            this.workflowRun(sha, { workflow })
          ).id
        : (this.runs.find((run) => run.sha === sha && run.app === app)?.suite ?? site.nextId());
    const run = { ...options, app, suite, id: site.nextId(), sha, name, startedAt: site.now() };
    this.runs.push(run);
    return run;
  }

  status(sha: string, context: string, state: Status['state'], description?: string): void {
    this.statuses.push({ id: this.repo.site.nextId(), sha, context, state, description });
  }

  /** Later checks of this workflow belong to it. */
  workflowRun(sha: string, { workflow = 'ci.yml', state }: Partial<WorkflowRun> = {}): WorkflowRun {
    const run = { id: this.repo.site.nextId(), sha, workflow, state };
    this.workflowRuns.push(run);
    return run;
  }

  rerun(workflow: WorkflowRun): void {
    workflow.attempt = (workflow.attempt ?? 1) + 1;
    for (const job of this.latestRuns(workflow.sha)) {
      if (job.suite === workflow.id && !PASSING.includes(job.conclusion ?? ''))
        this.add(job.sha, job.name, { ...this.onRerun(job), workflow: workflow.workflow });
    }
  }

  /** As on GitHub, the latest of each name within each suite. */
  latestRuns(sha: string): CheckRun[] {
    const runs = this.runs.filter((run) => run.sha === sha);
    return [...new Map(runs.map((run) => [`${run.suite} ${run.name}`, run])).values()];
  }

  latestStatuses(sha: string): Status[] {
    return [...new Map(this.statuses.filter((one) => one.sha === sha).map((one) => [one.context, one])).values()];
  }

  passes(sha: string, name: string): boolean {
    const run = this.runs.findLast((one) => one.sha === sha && one.name === name);
    if (run) return PASSING.includes(run.conclusion ?? '');
    return this.latestStatuses(sha).some(({ context, state }) => context === name && state === 'success');
  }

  onNewHead(run: (ci: CiRun) => unknown, options: CiOptions): void {
    this.#hook = { run, options };
  }

  headChanged(pull: Pull): void {
    if (!this.#hook) return;
    const { site } = this.repo;
    const sha = pull.headSha;
    if (site.actor?.id === site.actions.id) {
      if (this.#hook.options.forActionsToken === 'approval') this.workflowRun(sha, { state: 'action_required' });
      return;
    }
    const result = this.#hook.run({
      sha,
      pull,
      check: (name, options) => this.add(sha, name, options),
      status: (context, state, description) => this.status(sha, context, state, description),
      job: (name, argv) => site.inBackground(this.#job(sha, name, argv)),
    });
    site.inBackground(Promise.resolve(result));
  }

  async #job(sha: string, name: string, [program, ...args]: string[]): Promise<CheckRun> {
    const check = this.add(sha, name);
    const cwd = mkdtempSync(join(this.repo.site.dir, 'job-'));
    await git(cwd, 'clone', '--quiet', '--shared', '--no-checkout', this.repo.dir, '.');
    await git(cwd, 'checkout', '--quiet', sha);
    const env = { PATH: process.env.PATH, HOME: cwd, CI: 'true' };
    const { code, output } = await new Promise<{ code: unknown; output: string }>((resolve) => {
      execFile(program, args, { cwd, env }, (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? 1) : 0, output: stdout + stderr }),
      );
    });
    const lines = [`##[group]Run ${[program, ...args].join(' ')}`, '##[endgroup]', ...output.trimEnd().split('\n')];
    if (code !== 0) lines.push(`##[error]Process completed with exit code ${code}.`);
    const log = jobLog([...lines, 'Cleaning up orphan processes']);
    return Object.assign(check, { log, conclusion: code === 0 ? 'success' : 'failure' });
  }
}

/** Lines as Actions stores them. */
export function jobLog(lines: string[]): string {
  return `\ufeff${lines.map((line) => `2026-01-01T00:00:00.0000000Z ${line}\n`).join('')}`;
}
