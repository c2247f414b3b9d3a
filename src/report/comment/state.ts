// What a pull request remembers between runs. docs/formats.md describes the format.
import * as z from 'zod';
import { CONFIDENCES, SEVERITIES } from '../../core/severity.ts';

export const STATE_VERSION = 1;

export const commitSchema = z.string().regex(/^[0-9a-f]{40,64}$/);
const line = z.int().positive();

const markSchema = z.object({
  hash: z.string(),
  /** How often the file held these lines, if more than once. */
  copies: z.int().optional(),
  above: z.string().optional(),
  below: z.string().optional(),
  /** The code on both sides, where a fix may go that leaves the lines themselves alone. */
  around: z.string().optional(),
});

const keptProof = z.object({ script: z.string(), setup: z.string().optional() });

export const trackedSchema = z.object({
  /** The fingerprint it had when first seen, with `-2` and so on if that was taken. It never changes. */
  key: z.string().regex(/^[0-9a-f]{16}(-\d+)?$/),
  severity: z.enum(SEVERITIES),
  confidence: z.enum(CONFIDENCES).optional(),
  title: z.string(),
  problem: z.string(),
  action: z.string(),
  pattern: z.string().optional(),
  file: z.string(),
  line: line.optional(),
  line_end: line.optional(),
  side: z.literal('base').optional(),
  code: markSchema.optional(),
  /** What reproduced it. */
  proof: keptProof.optional(),
  passes: z.array(z.string()),
  since: z.string(),
  folded: z.boolean().optional(),
  /** It came back after our own account had resolved its thread, so that was no dismissal. */
  returned: z.boolean().optional(),
  /** A maintainer resolved its thread while the lines were as posted, so a later edit does not undo that. */
  dismissed: z.boolean().optional(),
});

export const stateSchema = z.object({
  /** The last commit that a model read in full. */
  baseline: commitSchema.optional(),
  open: z.array(trackedSchema),
  fixed: z.array(trackedSchema.pick({ key: true, severity: true, title: true, file: true })),
  /** The fingerprints of the remarks that were shown, which may stay on lines that a review has read. */
  remarks: z.array(z.string()).optional(),
  /** When the summary has no room for all that is open: how many comments beside it hold that. */
  overflow: z.int().optional(),
});

export type KeptProof = z.infer<typeof keptProof>;
export type CodeMark = z.infer<typeof markSchema>;
/** The Go tool kept the `quote` where we keep a mark. */
export type Tracked = z.infer<typeof trackedSchema> & { quote?: string };
export type State = z.infer<typeof stateSchema>;

export interface StoredReview extends State {
  commit: string;
  open: Tracked[];
}
