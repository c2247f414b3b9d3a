import * as z from 'zod';
import { featureProposalSchema } from '../../core/propose-schema.ts';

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
