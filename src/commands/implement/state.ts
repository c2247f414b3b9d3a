import * as z from 'zod';
import { findingSchema } from '../../core/report-schema.ts';
import { truncate } from '../../core/text.ts';
import type { GuardedChange } from '../../pipeline/change/guarded.ts';
import { guardedSchema } from '../../pipeline/change/guarded-schema.ts';
import { HiddenData } from '../../report/comment/hidden.ts';
import { verification } from './answers.ts';
import type { ImplementOptions } from './options.ts';

export const VERSION = 1;
export const STAGES = ['implement', 'simplify', 'verify', 'review', 'capture'] as const;
export type Stage = (typeof STAGES)[number];

const planData = z.object({
  version: z.literal(VERSION),
  packages: z.array(z.string()),
  paths: z.array(z.string()),
  commands: z.array(z.string()),
  ready: z.boolean(),
  reviewed: z.boolean(),
});

const planSchema = planData.extend({ text: z.string() });
export type Plan = z.infer<typeof planSchema>;

const checkSchema = z.object({
  command: z.string(),
  exitCode: z.int(),
  timedOut: z.boolean(),
  /** The planned command, which failed, and whose place this one took. */
  replaces: z.string().optional(),
});
export type Check = z.infer<typeof checkSchema>;

const correctionSchema = z.object({ command: z.string(), instead: z.string(), reason: z.string() });
export type Correction = z.infer<typeof correctionSchema>;

/** The newest comment that a session has acted on, and a digest of each such note. */
const heardSchema = z.object({ comment: z.number(), notes: z.array(z.string()) });
export type Heard = z.infer<typeof heardSchema>;

const progressSchema = z.object({
  /** The files that this describes. It holds only while a commit of the branch has them, however it was folded. */
  tree: z.string().default(''),
  done: z.array(z.enum(STAGES)).default([]),
  summary: z.string().default(''),
  /** The session's own, for a plan that has none. */
  commands: z.array(z.string()).default([]),
  corrections: z.array(correctionSchema).default([]),
  /** Its concerns say why a repair changed nothing, and go when the commands are run again. */
  checks: z
    .object({ tree: z.string(), results: z.array(checkSchema), concerns: z.array(z.string()).optional() })
    .optional(),
  heard: heardSchema.optional(),
  verification: verification.optional(),
  rounds: z.int().default(0),
  reviewedAt: z.string().optional(),
  fixed: z.int().default(0),
  unresolved: z.array(z.object({ fingerprint: z.string(), text: z.string() })).default([]),
  /** Tests that the repair of a failing command removed. */
  guarded: z.array(guardedSchema).default([]),
  /** The checking stages that failed, wholly or in part. */
  unchecked: z.array(z.enum(['verify', 'review'])).default([]),
  /** The files that each checking stage ended on. It holds for no others. */
  checked: z.object({ verify: z.string().optional(), review: z.string().optional() }).prefault({}),
  /** For the capture pass. */
  lessons: z.array(findingSchema).default([]),
  concerns: z.array(z.string()).default([]),
  /** What the checking stages left out. They go when the work is checked anew. */
  gaps: z.array(z.string()).default([]),
});
export type Progress = z.infer<typeof progressSchema>;

const stateSchema = z.object({
  version: z.literal(VERSION),
  /** Counts the saves, to tell the newer of two copies. */
  step: z.int(),
  fingerprint: z.string(),
  branch: z.string(),
  base: z.string().optional(),
  notes: z.array(z.string()).default([]),
  /** A plan that was not posted. */
  plan: planSchema.optional(),
  /** Newest first. The newest is saved before its commits are pushed, so the one before it may still be the truth. */
  progress: z.array(progressSchema),
  finished: z.boolean(),
});
export type State = z.infer<typeof stateSchema>;

const name = 'a comment on this issue';
export const PLAN_DATA = new HiddenData({ opening: 'planwerk-agent:plan\n', version: VERSION, name, schema: planData });
export const STATE_DATA = new HiddenData({
  opening: 'planwerk-agent:implement-state\n',
  version: VERSION,
  name,
  schema: stateSchema,
});

export function noProgress(): Progress {
  return progressSchema.parse({});
}

export function stagesOf({ noSimplify, noVerify, noReview, noCapture }: ImplementOptions, hasWiki: boolean): Stage[] {
  const skipped = { simplify: noSimplify, verify: noVerify, review: noReview, capture: noCapture || !hasWiki };
  return STAGES.filter((stage) => stage === 'implement' || !skipped[stage]);
}

/** A model's remarks, short enough to be stored. */
export function brief(remarks: string[], max = 10): string[] {
  const kept = remarks.slice(0, max).map((remark) => truncate(remark, 400));
  return remarks.length > max ? [...kept, `And ${remarks.length - max} more.`] : kept;
}

export function unresolvedOf(progress: Progress | undefined): string[] {
  const unmet = progress?.verification?.criteria.filter(({ status }) => status === 'unmet') ?? [];
  return [
    ...unmet.map(({ criterion }) => `Not met: ${criterion}`),
    ...(progress?.unresolved.map(({ text }) => text) ?? []),
    ...[...new Set(progress?.unchecked)].map((stage) => `The ${stage} stage did not check all of the work.`),
  ];
}

/** What the pull request's diff cannot show: tests that a repair removed, and commands that a session replaced. */
export function guardedOf(progress: Progress | undefined): GuardedChange[] {
  const replaced = progress?.checks?.results.flatMap(({ replaces }) => replaces ?? []) ?? [];
  const what = 'failed as a verification command, and was replaced';
  return [...(progress?.guarded ?? []), ...replaced.map((path) => ({ kind: 'ci-configuration' as const, path, what }))];
}
