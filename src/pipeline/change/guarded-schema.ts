import * as z from 'zod';

/** A `GuardedChange` as a comment stores it. */
export const guardedSchema = z.object({
  kind: z.enum(['deleted-test', 'skipped-test', 'ci-configuration', 'planwerk']),
  path: z.string(),
  what: z.string(),
});
