import * as z from 'zod';
import { userStorySchema } from '../../core/elaboration-schema.ts';

const text = z.string().refine((value) => value.trim() !== '', 'must not be blank');

// A model writes fields in this order, so the places come before the prose that rests on them.
export const planSchema = z.object({
  affected_areas: z.array(
    z.object({
      path: text.describe('One file or folder, from the root of the repository'),
      is_new: z.boolean().describe('Whether this work creates it'),
      change: z.string(),
    }),
  ),
  description: text,
  motivation: z.string(),
  user_stories: z.array(userStorySchema),
  acceptance_criteria: z.array(text).refine((criteria) => criteria.length > 0, 'needs at least one criterion'),
  non_goals: z.array(z.string()),
  references: z.array(z.string()),
});

export const verdictSchema = z.object({
  gaps: z.array(z.string()),
  score: z
    .number()
    .describe('0 to 10')
    .refine((score) => score >= 0 && score <= 10, 'must be from 0 to 10'),
});

export type Plan = z.infer<typeof planSchema>;
export type Verdict = z.infer<typeof verdictSchema>;
