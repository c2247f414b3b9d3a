import * as z from 'zod';
import { SEVERITIES } from '../../core/severity.ts';

const revises = z.string().optional().describe('Only to update a page: the revision that open_page printed for it');

const proposedPattern = z.object({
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

const proposedMemory = z.object({
  rationale: z.string().describe('Who will need it, and why neither the code nor an existing page tells them'),
  revises,
  title: z.string().describe('The decision in a few words'),
  summary: z.string().describe('One sentence that states the decision itself'),
  body: z.string().describe('The reasons, and what was rejected; without the title and the summary'),
});
export type ProposedMemory = z.infer<typeof proposedMemory>;

const proposedRule = z.object({
  finding: z.string().describe('The id of the finding whose code it matches'),
  regex: z.string().optional().describe('RE2, tried on one line at a time; or give language and ast_grep'),
  language: z.string().optional().describe('typescript, javascript, python, go, rust or java'),
  ast_grep: z.string().optional().describe('YAML with the key rule, and optionally constraints'),
  invalid: z.array(z.string()).describe('Code that it must match'),
  valid: z.array(z.string()).describe('Look-alikes that it must not match'),
});
export type ProposedRule = z.infer<typeof proposedRule>;

const evidence = z
  .array(z.object({ path: z.string(), symbol: z.string().optional().describe('A name that is declared in that file') }))
  .optional()
  .describe('The code that the page depends on');

export const citedPattern = proposedPattern.extend({ evidence });
const ruledPattern = citedPattern.extend({ rule: proposedRule.optional() });
export const citedMemory = proposedMemory.extend({ evidence });

export interface Drafts {
  patterns: z.infer<typeof ruledPattern>[];
  memory?: z.infer<typeof citedMemory>[];
}

/** For a session with no findings, on whose code a rule could be proved. */
export const pagesWithoutRulesAnswer = z.object({ patterns: z.array(citedPattern), memory: z.array(citedMemory) });
export const citedPatternsAnswer = z.object({ patterns: z.array(ruledPattern) });
export const citedPagesAnswer = citedPatternsAnswer.extend({ memory: z.array(citedMemory) });
