import * as z from 'zod';
import { CONFIDENCES } from '../../core/severity.ts';

export const adjustmentSchema = z.object({
  file: z.string(),
  upstream_commit: z.string().describe('The commit of the base that makes it necessary'),
  problem: z.string(),
  action: z.string(),
  confidence: z.enum(CONFIDENCES),
});

const commitSchema = z.object({
  sha: z.string().describe('After the rebase and any adjustments'),
  subject: z.string(),
  analyzed: z.boolean(),
  adjustments: z.array(adjustmentSchema),
});

const conflictSchema = z.object({
  original_sha: z.string(),
  subject: z.string(),
  files: z.array(z.string()),
  resolution: z.string(),
});

export const rebaseSchema = z.object({
  pr: z.string(),
  onto: z.string(),
  onto_sha: z.string(),
  previous_head_sha: z.string(),
  head_sha: z.string(),
  status: z.enum(['up-to-date', 'rebased', 'empty']).describe('empty: the base has every change already'),
  pushed: z.boolean(),
  local_branch: z.string().optional().describe('With --local: the branch that has the result'),
  bundle: z.string().optional().describe('A git bundle of the result, when it is neither pushed nor on a local branch'),
  commits: z.array(commitSchema),
  conflicts: z.array(conflictSchema),
  summary: z.string().optional().describe('Of the analysis; absent when there was none'),
  applied: z.string().optional().describe('What --apply-adjustments changed; absent when it changed nothing'),
  guarded_changes: z.array(z.object({ kind: z.string(), path: z.string(), what: z.string() })),
  blocked_hosts: z.array(z.string()),
  notices: z.array(z.string()),
});

export type RebaseReport = z.infer<typeof rebaseSchema>;
export type RebasedCommit = z.infer<typeof commitSchema>;
export type ResolvedConflict = z.infer<typeof conflictSchema>;
