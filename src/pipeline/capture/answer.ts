import * as z from 'zod';
import { SEVERITIES } from '../../core/severity.ts';

const proposedPattern = z.object({
  rationale: z.string().describe('Why it will recur, and why no existing pattern covers it'),
  name: z.string().describe('The rule in a few words'),
  area: z.string().describe('One word, such as security or testing'),
  hint: z.string(),
  severity: z.enum(SEVERITIES),
  applies_to_paths: z.array(z.string()).describe('Globs; empty when it applies everywhere'),
  what_to_check: z.string(),
  why_it_matters: z.string(),
  not_a_finding: z.string(),
});
export type ProposedPattern = z.infer<typeof proposedPattern>;

export const captureAnswer = z.object({ patterns: z.array(proposedPattern) });
