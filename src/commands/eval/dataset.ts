import { readFile, stat } from 'node:fs/promises';
import { basename, posix, resolve } from 'node:path';
import { parse } from 'yaml';
import * as z from 'zod';
import { hasCode, messageOf, UserError } from '../../core/errors.ts';
import { itemName, parseItemRef, repoName } from '../../core/references.ts';
import { getPullRequest } from '../../github/pulls.ts';
import type { Services } from '../../pipeline/services.ts';
import builtIn from './cases.yaml' with { type: 'text' };

const BUILT_IN = 'built-in';
const HISTORY = 'history';
const MAX_BYTES = 64 * 1024 * 1024;

const line = z.int().positive();
const path = z.string().refine((text) => !/(^|\/)(\.{0,2}|\.git)(\/|$)/i.test(text), 'must be a plain relative path');
/** In `head`, null deletes a file and one that is not named stays as it is. */
const files = z.record(path, z.string().nullable());

const side = z.union([z.string(), files], { error: 'must be a commit or ref in quotes, or file contents by path' });

const expectedSchema = z.strictObject({
  path: z
    .string()
    .transform((written) => posix.normalize(written.trim().replaceAll('\\', '/')))
    .optional(),
  lines: z
    .union([line.transform((only): [number, number] => [only, only]), z.tuple([line, line])], {
      error: 'must be a line number, or the first and last as [12, 14]',
    })
    .optional(),
  side: z.enum(['head', 'base']).default('head'),
  text: z.string().min(1),
});
export type Expected = z.infer<typeof expectedSchema>;

const caseSchema = z
  .strictObject({
    id: z.union([z.string().min(1), z.int().transform(String)], { error: 'must be a name' }),
    title: z.string().default(''),
    repo: z.string().optional(),
    base: side,
    head: side,
    findings: z.array(expectedSchema),
    /** Shows that a label is true. It is never run, and no reviewer sees it. */
    check: z.string().optional(),
  })
  .refine(({ repo, base, head }) => [base, head].every((side) => (typeof side === 'string') === (repo !== undefined)), {
    error: 'base and head must be commits or refs (in quotes) with a repo, and files without one',
  })
  // A label with a mistyped path could never be matched, and would count as missed.
  .refine(
    ({ base, head, findings }) =>
      typeof base === 'string' ||
      typeof head === 'string' ||
      findings.every(({ path }) => path === undefined || path in base || path in head),
    { error: "a finding's path is not among the files of base or head" },
  );
export type Case = z.infer<typeof caseSchema>;

const datasetSchema = z.strictObject({
  version: z.literal(1),
  labels: z.string().optional(),
  cases: z.array(caseSchema).min(1),
});
export type Dataset = Omit<z.infer<typeof datasetSchema>, 'version'>;

const aacrSchema = z
  .array(
    z.object({
      githubPrUrl: z.string().regex(/\/[^/]+\/[^/]+\/pull\/\d+/),
      source_commit: z.string(),
      target_commit: z.string(),
      comments: z.array(
        z.object({
          path: z.string(),
          note: z.string(),
          side: z.string().nullish(),
          from_line: z.int().nullish(),
          to_line: z.int().nullish(),
        }),
      ),
    }),
  )
  .min(1);

const martianSchema = z
  .array(z.object({ url: z.string(), comments: z.array(z.object({ comment: z.string() })) }))
  .min(1);

/** With at most `limit` cases. */
export async function loadDataset(services: Services, written: string, limit: number | undefined): Promise<Dataset> {
  if (written === HISTORY) return (await import('./history.ts')).casesFromHistory(services, limit);
  const value = written === BUILT_IN ? parse(builtIn) : await readData(resolve(services.cwd, written), written);
  const golden = martianSchema.safeParse(value);
  if (golden.success) return fromMartian(services, golden.data.slice(0, limit));
  // Both of AACR-Bench's files have one shape.
  if (Array.isArray(value) && /negative/i.test(basename(written))) {
    throw new UserError(
      `${written} holds the comments that AACR-Bench rejected, which are no defects. Use positive_samples.json.`,
    );
  }
  const parsed = Array.isArray(value)
    ? aacrSchema.transform(fromAacr).safeParse(value)
    : datasetSchema.safeParse(value);
  if (parsed.success) return { labels: parsed.data.labels, cases: parsed.data.cases.slice(0, limit) };
  const [issue] = parsed.error.issues;
  throw new UserError(
    `${written} is not a dataset: ${z.core.toDotPath(issue?.path ?? []) || 'the top level'}: ${issue?.message}.`,
  );
}

async function readData(file: string, name: string): Promise<unknown> {
  try {
    if ((await stat(file)).size > MAX_BYTES) throw new Error('it is larger than 64 MB');
    const text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
    return /\.json$/i.test(file) ? JSON.parse(text) : parse(text);
  } catch (error) {
    if (hasCode(error, 'ENOENT'))
      throw new UserError(`There is no file ${name}. Name a JSON or YAML dataset, ${HISTORY} or ${BUILT_IN}.`);
    throw new UserError(`${name} cannot be read: ${messageOf(error).replace(/:?\n.*/s, '.')}`);
  }
}

/** AACR-Bench's `positive_samples.json`. A comment without lines is about its whole file. */
function fromAacr(samples: z.infer<typeof aacrSchema>): Dataset {
  const cases = samples.map(({ githubPrUrl, source_commit: base, target_commit: head, comments }): Case => {
    const [, repo, number] = /\/([^/]+\/[^/]+)\/pull\/(\d+)/.exec(githubPrUrl) ?? [];
    const findings = comments.map(({ path, note, side, from_line, to_line }): Expected => {
      const given = [from_line, to_line].filter((each): each is number => Boolean(each));
      const lines: Expected['lines'] =
        given.length > 0 ? [Math.min(...given), Math.max(...given)] : [1, Number.MAX_SAFE_INTEGER];
      return { path, lines, side: side?.toLowerCase() === 'left' ? 'base' : 'head', text: note };
    });
    return { id: `${repo}#${number}`, title: '', repo, base, head, findings };
  });
  return { labels: 'AACR-Bench', cases };
}

/** Martian's golden comments name a pull request, and no lines. */
async function fromMartian(services: Services, samples: z.infer<typeof martianSchema>): Promise<Dataset> {
  const cases: Case[] = [];
  for (const { url, comments } of samples) {
    const ref = parseItemRef(url, 'pull', { serverUrl: services.host.serverUrl, defaultRepo: undefined });
    const pull = await getPullRequest(await services.github(), ref);
    cases.push({
      id: itemName(pull),
      title: pull.title,
      repo: repoName(pull.repo),
      base: pull.recordedBaseSha,
      head: pull.headSha,
      findings: comments.map(({ comment }) => ({ side: 'head', text: comment })),
    });
  }
  return { labels: "Martian's golden comments", cases };
}
