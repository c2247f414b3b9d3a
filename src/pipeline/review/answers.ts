import * as z from 'zod';
import { fixOptionSchema } from '../../core/report-schema.ts';
import { CONFIDENCES, SEVERITIES } from '../../core/severity.ts';

// A model writes fields in this order, so the evidence comes before the judgement.
const reportedFinding = z.object({
  file: z.string(),
  line: z.number().describe('First line of the quote; 0 without one'),
  code_snippet: z.string(),
  problem: z.string(),
  title: z.string().describe('What goes wrong, in under 80 characters'),
  severity: z.enum(SEVERITIES),
  confidence: z.enum(CONFIDENCES),
  pattern: z.string().optional().describe('Exact name of the pattern that it violates'),
  action: z.string(),
  actionability: z.enum(['auto-fix', 'needs-discussion', 'architectural']),
  suggested_fix: z.string().optional(),
  fix_options: z.array(fixOptionSchema).optional(),
  recommended_option: z.string().optional(),
  recommendation_reasoning: z.string().optional(),
});

export const findingsAnswer = z.object({ findings: z.array(reportedFinding), summary: z.string() });
export type FindingsAnswer = z.infer<typeof findingsAnswer>;

export const coverageAnswer = z.object({
  entries: z.array(
    z.object({
      file: z.string(),
      symbol: z.string(),
      tests: z.array(z.string()),
      coverage: z.enum(['tested', 'partial', 'untested']),
      gap: z.string(),
    }),
  ),
});
export type CoverageAnswer = z.infer<typeof coverageAnswer>;

export const placementAnswer = reportedFinding.pick({ file: true, line: true, code_snippet: true });

export const claimAnswer = z.object({
  reason: z.string(),
  evidence_file: z.string(),
  evidence: z.string(),
  verdict: z.enum(['confirmed', 'refuted', 'undecided']),
});
export type ClaimAnswer = z.infer<typeof claimAnswer>;

export const duplicatesAnswer = z.object({ groups: z.array(z.array(z.number())) });
