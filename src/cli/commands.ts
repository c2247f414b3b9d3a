import { address } from './address.ts';
import { audit } from './audit.ts';
import { brain } from './brain.ts';
import { cache } from './cache.ts';
import type { CommandSpec } from './command.ts';
import { complete, completion } from './completion.ts';
import { config } from './config-show.ts';
import { doctor } from './doctor.ts';
import { elaborate } from './elaborate.ts';
import { evaluate } from './eval.ts';
import { extract } from './extract.ts';
import { featureWiki } from './feature-wiki.ts';
import { fix } from './fix.ts';
import { gapAnalysis } from './gap-analysis.ts';
import { glossary } from './glossary.ts';
import { implement } from './implement.ts';
import { init } from './init.ts';
import { MOVED_TO_SKILLS } from './moved-to-skills.ts';
import { patterns } from './patterns.ts';
import { prompt } from './prompt.ts';
import { propose } from './propose.ts';
import { rebase } from './rebase.ts';
import { review } from './review.ts';
import { reviewPrepared } from './review-prepared.ts';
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
  reviewPrepared,
  glossary,
  prompt,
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
  init,
  doctor,
  config,
  cache,
  schema,
  completion,
  complete,
  ...MOVED_TO_SKILLS,
];
