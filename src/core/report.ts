// Types only, so that code which renders a cached result never loads zod.
import type * as z from 'zod';
import type {
  analysisSchema,
  backtestSchema,
  captureSchema,
  costSchema,
  dryRunSchema,
  findingSchema,
  proofSchema,
  proposalSchema,
  reportSchema,
  usageSchema,
} from './report-schema.ts';

export type Finding = z.infer<typeof findingSchema>;
export type Proof = z.infer<typeof proofSchema>;
export type Cost = z.infer<typeof costSchema>;
export type Usage = z.infer<typeof usageSchema>;
export type Analysis = z.infer<typeof analysisSchema>;
/** In plain text: `what` is a noun phrase or a path, and `reason` is whole sentences that end with the remedy. */
export type Unchecked = NonNullable<Analysis['unchecked']>[number];
export type Backtest = z.infer<typeof backtestSchema>;
export type Proposal = z.infer<typeof proposalSchema>;
export type Capture = z.infer<typeof captureSchema>;
export type Report = z.infer<typeof reportSchema>;
export type Verdict = Report['recommendation'];
export type DryRun = z.infer<typeof dryRunSchema>;
