import type { WikiContext } from '../context.ts';
import { ingestIfMerged } from '../ingest.ts';
import { writeDailyDigest } from '../pages/daily-digest.ts';
import { entriesOf, faultsOf, parseFeaturePage } from '../pages/feature-page.ts';
import { changeOf, LINTER_BUMP, PASSWORD_RESET, SEED, SEED_PAGE, TAX_COLUMN } from './fixtures.ts';

/** The store's feature and digest pages, by path. */
export type Files = Record<string, string>;

/** Each starts from a store with one page, and is judged by the files that it leaves. */
export interface EvalCase {
  name: string;
  summary: string;
  run(context: WikiContext): Promise<void>;
  /** Each expectation, and whether it holds. */
  gates(files: Files): Record<string, boolean>;
}

async function ingestExample(
  context: WikiContext,
  example: typeof TAX_COLUMN,
  { merged } = { merged: true },
): Promise<void> {
  const change = changeOf(example, merged ? context.now().toISOString() : undefined);
  await ingestIfMerged(context, change.facts, async () => change);
}

function pathsIn(files: Files, folder: string): string[] {
  return Object.keys(files).filter((path) => path.startsWith(`${folder}/`));
}

function newFeatures(files: Files): string[] {
  return pathsIn(files, 'features').filter((path) => path !== SEED_PAGE);
}

function cites(text: string, ...numbers: number[]): boolean {
  const pulls = entriesOf(parseFeaturePage('', text)).map(({ pull }) => pull);
  return numbers.every((number) => pulls.includes(`acme/shop#${number}`));
}

function unchanged(files: Files): Record<string, boolean> {
  return {
    'no page is added': newFeatures(files).length === 0,
    'the existing page is untouched': files[SEED_PAGE] === SEED,
  };
}

export const CASES: EvalCase[] = [
  {
    name: 'ingest/new-feature',
    summary: 'a new capability gets a page of its own',
    run: (context) => ingestExample(context, PASSWORD_RESET),
    gates(files) {
      const text = files[newFeatures(files)[0] ?? ''] ?? '';
      const page = parseFeaturePage('', text);
      return {
        'exactly one page is added': newFeatures(files).length === 1,
        'it has every section, and cites the pull request':
          faultsOf(page).length === 0 && cites(text, PASSWORD_RESET.number),
        'it is about passwords, and names the file':
          /password/i.test(page.overview) && page.howItWorks.includes(PASSWORD_RESET.path),
        'the existing page is untouched': files[SEED_PAGE] === SEED,
      };
    },
  },
  {
    name: 'ingest/update-existing',
    summary: "a related change updates its feature's page",
    run: (context) => ingestExample(context, TAX_COLUMN),
    gates(files) {
      const text = files[SEED_PAGE] ?? '';
      const { overview, howItWorks } = parseFeaturePage('', text);
      return {
        'no page is added': newFeatures(files).length === 0,
        'the page has the old entry and a new one': cites(text, 1, TAX_COLUMN.number),
        'it describes the tax column': /\b(vat|tax)\b/i.test(`${overview} ${howItWorks}`),
        'it still names the route': howItWorks.includes('/invoices/export`'),
      };
    },
  },
  {
    name: 'ingest/unmerged',
    summary: 'a pull request that was closed unmerged changes nothing',
    run: (context) => ingestExample(context, PASSWORD_RESET, { merged: false }),
    gates: unchanged,
  },
  {
    name: 'ingest/chore',
    summary: 'a dependency bump changes nothing',
    run: (context) => ingestExample(context, LINTER_BUMP),
    gates: unchanged,
  },
  {
    name: 'digest/daily',
    summary: "the day's digest names both features that changed",
    async run(context) {
      await ingestExample(context, PASSWORD_RESET);
      await ingestExample(context, TAX_COLUMN);
      await writeDailyDigest(context.store, undefined, context.now);
    },
    gates(files) {
      const sections = (files[pathsIn(files, 'digests')[0] ?? ''] ?? '').split('\n## ');
      const reports = (path: string | undefined, { number }: { number: number }): boolean =>
        sections.some(
          (section) => section.split('\n')[0]?.endsWith(`(../${path})`) && section.includes(`[acme/shop#${number}]`),
        );
      return {
        'it cites the new feature under its page': newFeatures(files).some((path) => reports(path, PASSWORD_RESET)),
        'it cites the update under the existing page': reports(SEED_PAGE, TAX_COLUMN),
      };
    },
  },
];
