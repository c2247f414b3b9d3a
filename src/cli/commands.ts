import { address } from './address.ts';
import { audit } from './audit.ts';
import { brain } from './brain.ts';
import { cache } from './cache.ts';
import type { CommandSpec } from './command.ts';
import { elaborate } from './elaborate.ts';
import { evaluate } from './eval.ts';
import { extract } from './extract.ts';
import { featureWiki } from './feature-wiki.ts';
import { fix } from './fix.ts';
import { gapAnalysis } from './gap-analysis.ts';
import { implement } from './implement.ts';
import { MOVED_TO_SKILLS } from './moved-to-skills.ts';
import { patterns } from './patterns.ts';
import { propose } from './propose.ts';
import { rebase } from './rebase.ts';
import { review } from './review.ts';
import { schema } from './schema.ts';
import { ship } from './ship.ts';
import { sync } from './sync.ts';

/** In the order of `--help`. */
export const COMMANDS: CommandSpec[] = [
  review,
  audit,
  propose,
  elaborate,
  gapAnalysis,
  implement,
  fix,
  address,
  rebase,
  ship,
  patterns,
  brain,
  featureWiki,
  sync,
  extract,
  evaluate,
  cache,
  schema,
  ...MOVED_TO_SKILLS,
];
