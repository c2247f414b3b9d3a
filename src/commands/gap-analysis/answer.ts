import * as z from 'zod';
import { gapSchema } from '../../core/gap-analysis-schema.ts';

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
