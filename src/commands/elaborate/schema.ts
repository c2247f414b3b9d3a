import * as z from 'zod';
import { costSchema } from '../../core/report-schema.ts';

const texts = z.array(z.string());

export const userStorySchema = z.object({ role: z.string(), want: z.string(), so_that: z.string(), criteria: texts });

export const elaborationSchema = z.object({
  issue: z.string().describe('owner/repo#N'),
  title: z.string().describe("The issue's title"),
  description: z.string(),
  motivation: z.string(),
  user_stories: z.array(userStorySchema).optional(),
  affected_areas: texts.describe('Each is a path in backticks, then what changes there'),
  acceptance_criteria: texts,
  non_goals: texts,
  references: texts,
  body: z.string().describe('The plan as Markdown, with its footer'),
  unverified_paths: z
    .array(
      z.object({
        path: z.string(),
        line: z.int().optional(),
        problem: z.string(),
        suggestion: z.string().optional(),
      }),
    )
    .optional()
    .describe('Citations that the repository does not bear out'),
  unresolved_gaps: texts.optional().describe('With --review: what the reviewer still misses in this plan'),
  review_score: z.number().min(0).max(10).optional(),
  review_target: z.number().optional(),
  review_error: z.string().optional().describe('Why --review could not finish'),
  commit_sha: z.string().describe('The commit that was read, or the tree id of uncommitted work'),
  wiki_repo: z.string().optional(),
  wiki_commit: z.string().optional(),
  notices: texts.describe('About this run, such as a wiki that could not be reached'),
  cached: z.boolean(),
  cost: costSchema,
  tool_version: z.string(),
});

export type ElaborationReport = z.infer<typeof elaborationSchema>;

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
