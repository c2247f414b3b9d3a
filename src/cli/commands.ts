import { address } from '../commands/address/command.ts';
import { audit } from '../commands/audit/command.ts';
import { brain } from '../commands/brain/command.ts';
import { cache, withCacheActions } from '../commands/cache/command.ts';
import { complete, completion } from '../commands/completion/command.ts';
import { config } from '../commands/config/command.ts';
import { doctor } from '../commands/doctor/command.ts';
import { elaborate } from '../commands/elaborate/command.ts';
import { evaluate } from '../commands/eval/command.ts';
import { extract } from '../commands/extract/command.ts';
import { featureWiki } from '../commands/feature-wiki/command.ts';
import { fix } from '../commands/fix/command.ts';
import { gapAnalysis } from '../commands/gap-analysis/command.ts';
import { glossary } from '../commands/glossary/command.ts';
import { implement } from '../commands/implement/command.ts';
import { init } from '../commands/init/command.ts';
import { patterns } from '../commands/patterns/command.ts';
import { prompt } from '../commands/prompt/command.ts';
import { proof } from '../commands/proof/command.ts';
import { propose } from '../commands/propose/command.ts';
import { rebase } from '../commands/rebase/command.ts';
import { respond } from '../commands/respond/command.ts';
import { review } from '../commands/review/command.ts';
import { reviewPrepared } from '../commands/review-prepared/command.ts';
import { schema } from '../commands/schema/command.ts';
import { ship } from '../commands/ship/command.ts';
import { sync } from '../commands/sync/command.ts';
import type { CommandSpec } from '../settings/command.ts';

/** By task, in the order of `--help`. */
export const COMMAND_GROUPS: Record<string, CommandSpec[]> = {
  Review: [withCacheActions(review), proof, audit, evaluate],
  Plan: [propose, elaborate, gapAnalysis, reviewPrepared, glossary, prompt],
  'Change code': [
    implement,
    fix,
    address,
    rebase,
    // Commands never import each other, so `ship` is handed the two that it drives.
    ship({
      implement: () => import('../commands/implement/run.ts'),
      issues: () => import('../commands/implement/discussion.ts'),
      fix: () => import('../commands/fix/run.ts'),
    }),
    respond,
  ],
  'Keep knowledge': [patterns, brain, featureWiki, sync, extract],
  'Set up': [init, doctor, config, cache, schema, completion, complete],
};

export const COMMANDS = Object.values(COMMAND_GROUPS).flat();
