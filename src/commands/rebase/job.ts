import type { ProjectOptions } from '../../claude/sandbox/sandbox.ts';
import type { Worktree } from '../../git/work/worktree.ts';
import type { Editor } from '../../pipeline/change/editor.ts';
import type { PatternOptions } from '../../pipeline/context/resolve.ts';
import type { ModelOptions } from '../../pipeline/models.ts';
import type { Services } from '../../pipeline/services.ts';
import type { Plan } from './plan.ts';
import type { RebaseReport } from './schema.ts';

export interface Job {
  services: Services;
  plan: Plan;
  options: RebaseOptions;
  report: RebaseReport;
  work: Worktree;
  /** Sets up the engine and the sandbox, which a clean rebase without analysis never needs. */
  editor(): Promise<Editor>;
  /** Set once it has. */
  opened?: Editor;
}

export interface RebaseOptions extends ModelOptions, PatternOptions, ProjectOptions {
  onto: string | undefined;
  push: boolean;
  note: string;
  applyAdjustments: boolean;
  maxIterations: number;
  noAnalysis: boolean;
  noAnalysisComment: boolean;
  format: 'markdown' | 'json';
  local: boolean;
  force: boolean;
  dryRun: boolean;
  printPrompt: boolean;
  printBarePrompt: boolean;
}
