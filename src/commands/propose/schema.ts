import * as z from 'zod';
import { repositoryReportSchema } from '../../report/repository-report-schema.ts';

export const featureProposalSchema = z.object({
  id: z.string().describe('H, M or L by priority, and a number: H-001'),
  priority: z.enum(['HIGH', 'MEDIUM', 'LOW']),
  category: z.enum(['feature', 'improvement', 'refactoring', 'testing', 'documentation', 'security', 'performance']),
  title: z.string(),
  description: z.string(),
  motivation: z.string(),
  scope: z.enum(['Small', 'Medium', 'Large']),
  affected_areas: z.array(z.string()).describe('Files and folders; each exists or is in new_areas'),
  new_areas: z.array(z.string()).describe('Those of affected_areas that the work would create'),
  path_problems: z.array(z.string()).describe('A sentence for each cited path that failed the check against the tree'),
  acceptance_criteria: z.array(z.string()),
});

export const proposeReportSchema = z.object({
  command: z.literal('propose'),
  ...repositoryReportSchema.shape,
  repository_overview: z.string(),
  proposals: z.array(featureProposalSchema),
});

export type FeatureProposal = z.infer<typeof featureProposalSchema>;
export type ProposeReport = z.infer<typeof proposeReportSchema>;
/** What the cache holds. */
export type Proposals = Pick<ProposeReport, 'repository_overview' | 'proposals' | 'notices'>;

const { category, scope, priority } = featureProposalSchema.shape;

// A model writes fields in this order, so the evidence comes before the judgement.
const proposal = z.object({
  motivation: z.string(),
  description: z.string(),
  title: z.string(),
  affected_areas: z.array(z.object({ path: z.string(), is_new: z.boolean() })),
  acceptance_criteria: z.array(z.string()),
  category,
  scope,
  priority,
});

export const proposeAnswer = z.object({ repository_overview: z.string(), proposals: z.array(proposal) });
export type AnsweredProposal = z.infer<typeof proposal>;
