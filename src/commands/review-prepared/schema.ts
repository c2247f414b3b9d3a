import * as z from 'zod';
import { SEVERITIES } from '../../core/severity.ts';
import { repositoryReportSchema, uncheckedFeaturesSchema } from '../../report/repository-report-schema.ts';

const editSchema = z.object({
  pointer: z.string().describe('A JSON Pointer into the feature file; a final /- appends to a list'),
  json: z.string().describe('The new value, as JSON text'),
});

export const specFindingSchema = z.object({
  id: z.string().describe('B, C, W or I by severity, and a number: W-001'),
  pointer: z.string().describe('The JSON Pointer of the value that it is about'),
  category: z.enum([
    'contradiction',
    'ambiguity',
    'untestable',
    'omission',
    'traceability',
    'code-mismatch',
    'pattern',
  ]),
  problem: z.string(),
  suggestion: z.string(),
  title: z.string(),
  severity: z.enum(SEVERITIES),
  edits: z.array(editSchema).describe('Checked to apply. Empty when a person must decide'),
  unverified: z.boolean().describe('The file has nothing at its pointer'),
  note: z.string().optional().describe('Why it is unverified, or why its edits were dropped'),
});

const specReviewSchema = z.object({
  feature_id: z.string(),
  feature_file: z.string(),
  title: z.string(),
  summary: z.string(),
  findings: z.array(specFindingSchema),
});

export const preparedReportSchema = z.object({
  command: z.literal('review-prepared'),
  ...repositoryReportSchema.omit({ existing_issues: true }).shape,
  overview: z.string(),
  features: z.array(specReviewSchema),
  not_checked: uncheckedFeaturesSchema,
});

export type SpecEdit = z.infer<typeof editSchema>;
export type SpecFinding = z.infer<typeof specFindingSchema>;
export type SpecReview = z.infer<typeof specReviewSchema>;
export type PreparedReport = z.infer<typeof preparedReportSchema>;
/** What the cache holds. */
export type PreparedAnalysis = Pick<PreparedReport, 'features' | 'not_checked'>;
