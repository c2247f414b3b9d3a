import type { SandboxOptions } from '../../claude/sandbox/sandbox.ts';
import type { PatternOptions } from '../../pipeline/context/resolve.ts';
import type { ModelOptions } from '../../pipeline/models.ts';

export interface RebaseOptions extends ModelOptions, PatternOptions, SandboxOptions {
  onto: string | undefined;
  push: boolean;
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
