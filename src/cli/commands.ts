import { brain } from './brain.ts';
import { cache } from './cache.ts';
import type { CommandSpec } from './command.ts';
import { review } from './review.ts';
import { schema } from './schema.ts';

/** In the order of `--help`. */
export const COMMANDS: CommandSpec[] = [review, brain, cache, schema];
