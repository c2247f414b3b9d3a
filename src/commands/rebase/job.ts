import type { RebaseReport } from '../../core/rebase-schema.ts';
import type { Worktree } from '../../git/work/worktree.ts';
import type { Editor } from '../../pipeline/change/workshop.ts';
import type { Services } from '../../pipeline/services.ts';
import type { RebaseOptions } from './options.ts';
import type { Plan } from './plan.ts';

export interface Job {
  services: Services;
  plan: Plan;
  options: RebaseOptions;
  report: RebaseReport;
  work: Worktree;
  /** Sets up the engine and the sandbox, which a clean rebase without analysis never needs. */
  editor(): Promise<Editor>;
}
