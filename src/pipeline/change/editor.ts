import { stripVTControlCharacters } from 'node:util';
import type { Claude } from '../../claude/claude.ts';
import type { Tier } from '../../claude/models.ts';
import type { CommandResult } from '../../claude/sandbox/process.ts';
import type { ProjectOptions, Sandbox, Shell } from '../../claude/sandbox/sandbox.ts';
import type { Committer } from '../../claude/tools/commit.ts';
import type { Log } from '../../core/log.ts';
import type { Project } from '../../core/project.ts';
import type { Tree } from '../../git/tree.ts';
import { commit } from '../../git/work/commit.ts';
import { findIdentity } from '../../git/work/identity.ts';
import { records, Worktree, type WorktreeStart } from '../../git/work/worktree.ts';
import { Guidance } from '../context/guidance.ts';
import { type Knowledge, loadKnowledge } from '../context/load.ts';
import type { KnowledgeSources } from '../context/resolve.ts';
import type { Models } from '../models.ts';
import { openSandbox } from '../open-sandbox.ts';
import { Environment } from '../prove/environment.ts';
import { knownSetUp } from '../prove/set-up.ts';
import type { Services } from '../services.ts';
import type { ChangeFacts, OpenChange } from '../subject/subject.ts';
import { type Keeping, Unfinished } from './unfinished.ts';

export interface EditStart extends WorktreeStart {
  /** Tells the project from others. */
  repo: string;
  keeping: Keeping;
}

/** A run's sandbox, in which it opens as many checkouts as it needs. */
export interface Editors {
  /** `work` is a checkout that was made from `start` before it was known to need a session. */
  open(start: EditStart, sources: KnowledgeSources, work?: Worktree): Promise<Editor>;
}

export interface EditingSetup {
  models: Models;
  editors: Editors;
}

export async function checkOut({ git, env, scratch }: Services, start: WorktreeStart): Promise<Worktree> {
  return Worktree.create(git, scratch.directory('work'), await findIdentity(git, env), start);
}

/** Once for a run, before anything is spent: it refuses when the sandbox does not work. */
export async function openEditors(
  services: Services,
  options: ProjectOptions & { note?: string },
  models: Models,
): Promise<Editors> {
  const { log } = services;
  const sandbox = await openSandbox(services, options);
  const { note = '' } = options;
  return {
    async open(start: EditStart, sources: KnowledgeSources, made?: Worktree): Promise<Editor> {
      const work = made ?? (await checkOut(services, start));
      const rules = work.tree(start.base);
      const changed = await work.objects.text(['diff-tree', '-r', '-z', '--name-only', work.base, start.head]);
      const knowledge = await loadKnowledge(sources, { rules, changedPaths: records(changed) }, log);
      const attribution = await allowsAttribution(rules, log);
      const project = await projectOf(services, sandbox, options.project, start.repo, rules);
      const shell = sandbox.shell(work, { env: project.env });
      const unfinished = new Unfinished(services, work, start.keeping);
      const editor = new Editor(
        services,
        models,
        work,
        shell,
        rules,
        knowledge,
        attribution,
        { sandbox, project, configured: options.project, note, repo: start.repo, name: start.keeping.name },
        unfinished,
      );
      await editor.setUp();
      return editor;
    },
  };
}

/** Without a set-up in the config, the one that was worked out for proofs. */
async function projectOf(
  services: Services,
  sandbox: Sandbox,
  project: Project,
  repo: string,
  base: Tree,
): Promise<Project> {
  if (project.setup !== undefined || project.test !== undefined) return project;
  const environment = new Environment(services, { sandbox: async () => sandbox, project, repo, name: repo, base });
  const known = await knownSetUp(environment, services.env.PATH);
  return known?.setup && !known.obstacle ? { ...project, setup: known.setup } : project;
}

interface Host {
  sandbox: Sandbox;
  /** It may have a set-up that `configured` lacks. */
  project: Project;
  configured: Project;
  /** The user's. */
  note: string;
  repo: string;
  /** Tells this change from others. */
  name: string;
}

const COMMAND_TIMEOUT_MS = 30 * 60_000;

/** One checkout, with all that its sessions need. */
export class Editor {
  constructor(
    readonly services: Services,
    private readonly models: Models,
    readonly work: Worktree,
    readonly shell: Shell,
    /** The base branch's tip. */
    readonly rules: Tree,
    readonly knowledge: Knowledge,
    private readonly attribution: boolean,
    readonly host: Host,
    readonly unfinished: Unfinished,
  ) {}

  /** Runs `project.setup`. A session can still find its own way if that fails. */
  async setUp(): Promise<void> {
    const { setup } = this.host.project;
    if (!setup) return;
    this.services.progress.stage('Running project.setup');
    const { exitCode, output } = await this.run(`set -e\n${setup}`);
    if (exitCode !== 0) this.services.log.warn(`project.setup exited with ${exitCode}:\n${output.slice(-1500).trim()}`);
  }

  /** For running proofs on this work. */
  environment(): Environment {
    const { sandbox, configured: project, repo, name } = this.host;
    const base = this.work.tree(this.work.base);
    return new Environment(this.services, { sandbox: async () => sandbox, project, repo, name, base });
  }

  get tier(): Tier {
    return this.models.setup.tiers.main;
  }

  claude(): Promise<Claude> {
    return this.models.claude();
  }

  /** Commits as the user, with the trailers. Undefined when there is nothing to commit. */
  commit(request: Parameters<Committer>[0], model = this.tier.model): ReturnType<Committer> {
    const message = this.services.secrets.redact(request.message);
    return commit(this.work, { ...request, message, assistedBy: this.attribution ? `Claude:${model}` : undefined });
  }

  /** Runs a command of the host's in the sandbox. What it leaves in a clean checkout is removed, so no commit takes it. */
  async run(command: string, timeoutMs = COMMAND_TIMEOUT_MS): Promise<CommandResult> {
    const clean = (await this.work.uncommitted()).length === 0;
    const result = await this.shell.run(command, timeoutMs);
    if (clean) await this.work.discard();
    return { ...result, output: this.services.secrets.redact(stripVTControlCharacters(result.output)) };
  }

  /** The work as it is now, for `changeScope`. */
  async change(about: { title: string; body: string }): Promise<{ open: OpenChange; facts: ChangeFacts }> {
    const { objects: git, base, branch } = this.work;
    const head = (await this.work.snapshot()).id;
    const facts = { title: about.title, body: about.body, branch, head, rules: this.rules.id, comparedWith: base };
    return { open: { git, base }, facts };
  }

  /** Frees the disk before the run ends. */
  async close(): Promise<void> {
    await Promise.all([this.work.remove(), this.shell.remove()]);
  }
}

const POLICIES = ['AGENTS.md', 'CLAUDE.md', 'CONTRIBUTING.md', '.github/CONTRIBUTING.md', '.claude/settings.json'];
const FORBIDS = [
  /\b(no|never|not|don['’]t|without|omit|avoid)\b(?! (forget|omit|remove|drop|leave))[^.;\n]{0,60}?(assisted-by|\b(ai|llm|claude)[ -](attribution|trailers?))/i,
  /(assisted-by|\bai[ -]attribution)[^.;\n]{0,40}?\b(forbidden|prohibited|banned|not (allowed|accepted|permitted))/i,
  /"includeCoAuthoredBy"\s*:\s*false|"commit"\s*:\s*""/,
];
/** "Never commit without Assisted-by" asks for the trailer. */
const DEMANDS = /\b(no|never|not|don['’]t)\b[^.;\n]{0,60}?\bwithout\b[^.;\n]{0,30}?assisted-by/i;

/** Whether the repository's contribution rules leave room for an `Assisted-by` trailer. */
export async function allowsAttribution(rules: Tree, log: Log): Promise<boolean> {
  const pages = await new Guidance(rules, log).pages(POLICIES);
  return !pages.some(({ text }) => !DEMANDS.test(text) && FORBIDS.some((wording) => wording.test(text)));
}
