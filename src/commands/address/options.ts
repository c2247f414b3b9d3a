import type { ProjectOptions } from '../../claude/sandbox/sandbox.ts';
import type { PatternOptions } from '../../pipeline/context/resolve.ts';
import type { WikiOptions } from '../../pipeline/context/wiki.ts';
import type { ModelOptions } from '../../pipeline/models.ts';

export interface AddressOptions extends ModelOptions, PatternOptions, WikiOptions, ProjectOptions {
  all: boolean;
  threads: string[];
  note: string;
  includeResolved: boolean;
  reply: boolean;
  resolve: boolean;
  oneCommitPerThread: boolean;
  noAddressComment: boolean;
  maxIterations: number;
  force: boolean;
  dryRun: boolean;
  printPrompt: boolean;
  printBarePrompt: boolean;
}
