import * as z from 'zod';
import { SEVERITIES } from '../../core/severity.ts';

const revises = z.string().optional().describe('Only to update a page: the revision that open_page printed for it');

export const proposedPattern = z.object({
  rationale: z.string().describe('Why it will recur, and why no existing pattern covers it'),
  revises,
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

export const proposedMemory = z.object({
  rationale: z.string().describe('Who will need it, and why neither the code nor an existing page tells them'),
  revises,
  title: z.string().describe('The decision in a few words'),
  summary: z.string().describe('One sentence that states the decision itself'),
  body: z.string().describe('The reasons, and what was rejected; without the title and the summary'),
});
export type ProposedMemory = z.infer<typeof proposedMemory>;

export interface Drafts {
  patterns: ProposedPattern[];
  memory?: ProposedMemory[];
}

export const patternsAnswer = z.object({ patterns: z.array(proposedPattern) });
export const patternsAndMemoryAnswer = patternsAnswer.extend({ memory: z.array(proposedMemory) });
