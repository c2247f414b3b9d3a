// What a command brings to `runPipeline`, and what it gets.
import type { RulesUse } from '../claude/choose-engine.ts';
import type { RepoRef } from '../core/references.ts';
import type { Capture, Finding } from '../core/report.ts';
import type { Tree } from '../git/tree.ts';
import type { Knowledge, RepositoryFiles } from './context/load.ts';
import type { KnowledgeOptions, KnowledgeSources } from './context/resolve.ts';
import type { ModelOptions, Models } from './models.ts';
import type { CacheOptions, ResultSlot } from './result-cache.ts';
import type { Services } from './services.ts';
import type { Sessions } from './sessions.ts';
import type { Workspace } from './workspace.ts';
import type { Offer } from './write-back/keep.ts';

/** A stage whose flags the command does not take is off. */
export type PipelineOptions = ModelOptions & CacheOptions & KnowledgeOptions & { noCapture?: boolean };

export interface Subject {
  label: string;
  /** Whose wiki is read. */
  repo: RepoRef | undefined;
  /** Where files that settings name are read; by default the working directory. */
  workspace?: Workspace;
  /** What proposed pages credit, such as `owner/repo#123`; by default the repository. */
  source?: string;
}

export interface Code extends RepositoryFiles {
  head: Tree;
  rules: Tree;
}

/** What is known before the cache is asked. */
export interface Run<O, S> {
  services: Services;
  options: O;
  subject: S;
  models: Models;
  sources: KnowledgeSources;
  slot: ResultSlot<unknown>;
}

/** What a miss adds. */
export interface Context<O = unknown, S = Subject, C = Code> extends Run<O, S> {
  code: C;
  knowledge: Knowledge;
  sessions: Sessions;
}

export interface Outcome<Result> {
  result: Result;
  /** No model was called. */
  cached: boolean;
}

/** What follows a report. */
export interface Rendered {
  /** Capture learns from these. */
  findings?: Finding[];
  /** Only a command that may write to the wiki brings the means, so `review` cannot reach them. */
  push?(offer: Offer): Promise<void>;
  withProposals?(capture: Capture | undefined): Promise<void>;
  /** The last step. Gives the exit code, if not 0. */
  finish?(): Promise<number | undefined> | number;
}

export interface SubjectFinder<S> {
  find(): Promise<S>;
  /** If it is known beforehand, the wiki is asked for while the subject is. */
  place?: Pick<Subject, 'repo' | 'workspace'>;
}

export interface Job<O, S, C, Result, Prepared> {
  command: string;
  /** All else that shapes the result, for the cache's key. */
  inputs(subject: S): unknown;
  /** Whether the rules may stand in for a model; by default never. */
  rules?: RulesUse;
  /** For a command that takes several subjects through the pipeline. */
  models?: Models;
  sources?: Promise<KnowledgeSources>;
  /** Imports the command's `analyse.ts`, which holds its prompt and its schema. */
  load(): Promise<{ open(run: Run<O, S>): Promise<C>; analyse(context: Context<O, S, C>): Promise<Result> }>;
  /** Takes the place of the sessions and all that follows them. */
  preview?(context: Context<O, S, C>): Promise<void>;
  /** Refuses what would fail later, before anything is spent. */
  prepare?(run: Run<O, S>, context: () => Promise<Context<O, S, C>>): Promise<Prepared>;
  /** Its sessions are reused only while their prompts have the same words. */
  byWording?: boolean;
  isWorthKeeping?(result: Result): boolean;
  render(outcome: Outcome<Result>, run: Run<O, S>, prepared: Prepared): Promise<Rendered | undefined>;
}
