import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf, UserError } from '../../../core/errors.ts';
import type { Usage } from '../../../core/report.ts';
import { ifMissing } from '../../../knowledge/mirror/layout.ts';
import type { WikiAddress } from '../../../pipeline/context/wiki.ts';
import { checkPath } from '../../../pipeline/write-back/check.ts';

export const STATE_DIRECTORY = '.planwerk-brain-sync';
export const STATE_FILE = 'state.json';
const SHOWN = `${STATE_DIRECTORY}/${STATE_FILE}`;
const VERSION = 1;

/** Go writes an empty list or map as null, or leaves it out. */
function orElse<T>(schema: z.ZodType<T>, empty: () => NoInfer<T>): z.ZodType<T> {
  return schema.nullish().transform((value) => value ?? empty());
}

const text = orElse(z.string(), () => '');
const pagePath = z.string().refine((path) => !checkPath(path), 'not the path of a page');

const unitSchema = z.looseObject({
  key: z.string(),
  prs: z.array(z.number()).nullish(),
  commits: z.union([z.array(z.string()), z.number()]).nullish(),
});
const pageSchema = z.looseObject({ source: text, base_sha256: text, diverged: orElse(z.boolean(), () => false) });
const writeSchema = z.object({ path: pagePath, was: z.string(), text: z.string().nullable() });
const stateSchema = z.looseObject({
  version: z.literal(VERSION),
  repo: z.string(),
  wiki_repo: text,
  wiki_commit: text,
  units: orElse(z.array(unitSchema), () => []),
  pages: orElse(z.record(pagePath, pageSchema), () => ({})),
  usage: orElse(z.record(z.string(), z.unknown()), () => ({})),
  pending: z.array(writeSchema).optional(),
});

export type State = z.infer<typeof stateSchema>;
export type FinishedUnit = z.infer<typeof unitSchema>;
export type PageRecord = z.infer<typeof pageSchema>;
/** Replaces the page whose hash is `was`. A null text removes it. */
export type PageWrite = z.infer<typeof writeSchema>;

/** A fresh state when there is no file. */
export async function readState(directory: string, repo: string): Promise<State> {
  const bytes = await readFile(join(directory, STATE_FILE)).catch(ifMissing);
  const state = bytes ? parseState(new TextDecoder().decode(bytes)) : stateSchema.parse({ version: VERSION, repo });
  if (state.repo.toLowerCase() !== repo.toLowerCase()) {
    throw new UserError(`${SHOWN} belongs to ${state.repo}, not ${repo}. Run from another directory, or move it away.`);
  }
  return state;
}

/** The pages' bases mean nothing in another wiki. */
export function bindWiki(state: State, address: WikiAddress): void {
  const wiki = address.kind === 'github' ? address.repo : address.path;
  const folded = (name: string): string => name.toLowerCase().replace(/\.wiki$/, '');
  if (state.wiki_repo && folded(state.wiki_repo) !== folded(wiki)) {
    throw new UserError(
      `${SHOWN} belongs to the wiki of ${state.wiki_repo}, not ${wiki}. Name that one with --wiki-repo, or run from another directory.`,
    );
  }
  state.wiki_repo = wiki;
}

/** The totals of earlier runs and this one. A cost is null once a model had no price. */
export function totalUsage(earlier: State['usage'], now: Usage | undefined): State['usage'] {
  if (!now) return earlier;
  const { passes: _passes, ...totals } = now;
  return Object.fromEntries(
    Object.entries(totals).map(([name, amount]) => [
      name,
      amount === null || earlier[name] === null ? null : Number((amount + (Number(earlier[name]) || 0)).toFixed(6)),
    ]),
  );
}

function parseState(json: string): State {
  let value: { version?: unknown } | null;
  try {
    value = JSON.parse(json);
  } catch (error) {
    throw damaged(messageOf(error));
  }
  if (Number(value?.version) > VERSION) {
    throw new UserError(`A newer planwerk-agent wrote ${SHOWN} (version ${value?.version}). Upgrade to continue.`);
  }
  const parsed = stateSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw damaged([issue?.path.join('.'), issue?.message].filter(Boolean).join(': '));
}

function damaged(problem: string): UserError {
  return new UserError(
    `${SHOWN} is damaged (${problem}). Repair it, or delete it to start over; unpushed pages then move to orphans/.`,
  );
}
