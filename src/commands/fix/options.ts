import type { WaitOptions } from '../../pipeline/ci/wait.ts';
import type { KnowledgeOptions } from '../../pipeline/context/resolve.ts';

export interface FixOptions extends KnowledgeOptions, WaitOptions {
  /** The most repairs of one run. */
  maxIterations: number;
  /** Nothing else makes a run ask a question. */
  interactive?: boolean;
  noFixComment?: boolean;
  noFixup?: boolean;
  note?: string;
}
