import * as z from 'zod';
import { CONFIDENCES, SEVERITIES } from '../../core/severity.ts';
import { repositoryReportSchema, uncheckedFeaturesSchema } from '../../report/repository-report-schema.ts';

export const gapSchema = z.object({
  id: z.string().describe('B, C, W or I by severity, and a number: W-001'),
  feature_id: z.string(),
  feature_file: z.string(),
  type: z.enum(['missing_criterion', 'missing_scenario', 'missing_test', 'missing_task']),
  severity: z.enum(SEVERITIES),
  title: z.string(),
  description: z.string(),
  evidence: z.string(),
  citations: z
    .array(z.object({ file: z.string(), line: z.int().positive(), quote: z.string() }))
    .describe('Quoted code that was found in the tree, at the line where it really is'),
  missing_paths: z.array(z.string()).describe('Paths that the feature calls for, confirmed to be absent'),
  source: z.string().describe('The words of the feature file that are not met'),
  confidence: z.enum(CONFIDENCES),
  unverified: z.boolean().describe('Its evidence failed a check, so no issue is offered for it'),
  verification_note: z.string().optional(),
  suggested_issue: z.object({ title: z.string(), body: z.string() }),
});

const featureGapsSchema = z.object({
  feature_id: z.string(),
  feature_file: z.string(),
  title: z.string(),
  summary: z.string(),
  gaps: z.array(gapSchema),
});

export const gapReportSchema = z.object({
  command: z.literal('gap-analysis'),
  ...repositoryReportSchema.shape,
  overview: z.string(),
  features: z.array(featureGapsSchema),
  not_checked: uncheckedFeaturesSchema,
});

export type Gap = z.infer<typeof gapSchema>;
export type FeatureGaps = z.infer<typeof featureGapsSchema>;
export type GapReport = z.infer<typeof gapReportSchema>;
/** What the cache holds. */
export type GapAnalysis = Pick<GapReport, 'features' | 'not_checked'>;

const { type, severity, confidence } = gapSchema.shape;

// A model writes fields in this order, so the evidence comes before the judgement.
const gap = z.object({
  source: z.string(),
  type,
  citations: z.array(z.object({ file: z.string(), line: z.number(), quote: z.string() })),
  missing_paths: z.array(z.string()),
  evidence: z.string(),
  description: z.string(),
  title: z.string(),
  severity,
  confidence,
});

export const gapsAnswer = z.object({ gaps: z.array(gap), summary: z.string() });
export type AnsweredGap = z.infer<typeof gap>;
