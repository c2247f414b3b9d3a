import * as z from 'zod';
import { CONFIDENCES } from '../../core/severity.ts';

const entrySchema = z.object({
  path: z.string(),
  kind: z.enum(['pattern', 'memory']),
  classification: z.enum(['stale', 'redundant']),
  reason: z.string(),
  superseded_by: z.string().optional().describe('For a redundant page: the page that stays'),
  confidence: z.enum(CONFIDENCES).describe('--prune leaves uncertain pages alone'),
});

const evidenceSchema = z.object({
  page: z.string(),
  source: z.enum(['evidence', 'text']).describe("The page's Evidence line, or a path in its prose"),
  path: z.string(),
  symbol: z.string().optional(),
  state: z.enum(['gone', 'moved', 'unconfirmed']),
  moved_to: z.string().optional(),
  detail: z.string(),
});

export const syncSchema = z.object({
  repo: z.string(),
  commit_sha: z.string(),
  wiki_repo: z.string(),
  wiki_commit: z.string().optional(),
  pages: z.int().nonnegative().describe('How many were checked'),
  engine: z.string().optional().describe('With "rules", no model read the pages. Absent when there are none'),
  entries: z.array(entrySchema),
  evidence: z.array(evidenceSchema).describe('References to code that is not where the page says'),
  notices: z.array(z.string()),
});

export type SyncEntry = z.infer<typeof entrySchema>;
export type SyncEvidence = z.infer<typeof evidenceSchema>;
export type SyncReport = z.infer<typeof syncSchema>;
