import * as z from 'zod';
import { CONFIDENCES } from './severity.ts';

const entrySchema = z.object({
  path: z.string(),
  kind: z.enum(['pattern', 'memory']),
  classification: z.enum(['stale', 'redundant']),
  reason: z.string(),
  superseded_by: z.string().optional().describe('For a redundant page: the page that stays'),
  confidence: z.enum(CONFIDENCES).describe('--prune leaves uncertain pages alone'),
});

export const syncSchema = z.object({
  repo: z.string(),
  commit_sha: z.string(),
  wiki_repo: z.string(),
  wiki_commit: z.string().optional(),
  pages: z.int().nonnegative().describe('How many were checked'),
  entries: z.array(entrySchema),
  notices: z.array(z.string()),
});

export type SyncEntry = z.infer<typeof entrySchema>;
export type SyncReport = z.infer<typeof syncSchema>;
