import * as z from 'zod';
import { costSchema, usageSchema } from '../core/report-schema.ts';

/** What the reports of `propose` and `gap-analysis` say about the run. */
export const repositoryReportSchema = z.object({
  repo: z.string().describe('owner/repo, or "this checkout" for one with no GitHub remote'),
  commit_sha: z.string().describe('The commit that was read; for uncommitted work, a tree id'),
  wiki_repo: z.string().optional().describe('owner/repo.wiki, or a directory'),
  wiki_commit: z.string().optional(),
  tool_version: z.string(),
  model: z.string(),
  cached: z.boolean().describe('No model was called: the result or all its sessions were reused'),
  existing_issues: z
    .array(z.object({ id: z.string(), title: z.string(), number: z.int().positive() }))
    .describe('Items that were left out, because this open or closed issue has their title'),
  notices: z.array(z.string()),
  cost: costSchema,
  usage: usageSchema.optional(),
});

export type RepositoryReport = z.infer<typeof repositoryReportSchema>;

export const uncheckedFeaturesSchema = z
  .array(z.object({ feature_file: z.string(), status: z.enum(['malformed', 'failed']), reason: z.string() }))
  .describe('With any, the command exits 1');
