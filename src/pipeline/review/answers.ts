import * as z from 'zod';
import { fixOptionSchema } from '../../core/report-schema.ts';
import { CONFIDENCES, REMARKS, SEVERITIES } from '../../core/severity.ts';

const quoted = z.object({
  file: z.string(),
  line: z.number().describe('First line of the quote; 0 without one'),
  code_snippet: z.string(),
});

// A model writes fields in this order, so the evidence comes before the judgement.
const reportedFinding = z.object({
  ...quoted.shape,
  problem: z.string(),
  title: z.string().describe('What goes wrong, in under 80 characters'),
  remark: z.enum(REMARKS).optional().describe('Left out for a defect'),
  severity: z.enum(SEVERITIES),
  confidence: z.enum(CONFIDENCES),
  pattern: z.string().optional().describe('Exact name of the pattern that it violates'),
  action: z.string(),
  actionability: z.enum(['auto-fix', 'needs-discussion', 'architectural']).optional(),
  suggested_fix: z.string().optional(),
  other_places: z.array(quoted.extend({ suggested_fix: z.string().optional() })).optional(),
  fix_options: z.array(fixOptionSchema).optional(),
  recommended_option: z.string().optional(),
  recommendation_reasoning: z.string().optional(),
});

export const findingsAnswer = z.object({ findings: z.array(reportedFinding), summary: z.string() });
export type Reported = z.infer<typeof reportedFinding>;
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

export const placementAnswer = quoted;

const claimVerdict = z.object({
  number: z.number(),
  reason: z.string(),
  evidence_file: z.string(),
  evidence: z.string(),
  from_memory: z.boolean().optional().describe('It rests on what you remember of code that you could not read'),
  verdict: z.enum(['confirmed', 'refuted', 'undecided']),
});
export const claimsAnswer = z.object({ verdicts: z.array(claimVerdict) });
export type ClaimVerdict = z.infer<typeof claimVerdict>;

export const duplicatesAnswer = z.object({ groups: z.array(z.array(z.number())) });
