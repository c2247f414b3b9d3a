import * as z from 'zod';

/** What every editing session answers. A command extends it. */
export const EDIT_ANSWER = z.object({
  status: z.enum(['DONE', 'DONE_WITH_CONCERNS', 'PARTIAL', 'BLOCKED', 'NEEDS_CONTEXT']),
  summary: z.string(),
  concerns: z.array(z.string()),
});

export type EditAnswer = z.infer<typeof EDIT_ANSWER>;

export function isDone({ status }: EditAnswer): boolean {
  return status === 'DONE' || status === 'DONE_WITH_CONCERNS';
}
