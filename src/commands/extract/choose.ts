import { UserError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { MARKDOWN_EXTENSION } from '../../knowledge/page.ts';
import type { PatternPage } from '../../pipeline/context/wiki-patterns.ts';
import type { Runtime } from '../../pipeline/services.ts';
import { folded } from '../../pipeline/write-back/names.ts';
import { askOrQuit, canPrompt } from '../../terminal/confirm.ts';

export interface Choice {
  stems: string[];
  all: boolean;
}

const MAX_NAMED = 20;

export function requireChoice({ streams }: Runtime, { all, stems }: Choice): void {
  if (all || stems.length > 0 || canPrompt(streams)) return;
  throw new UserError('There is no terminal to choose patterns on. Pass --all, or --pattern <stem> for each one.');
}

export async function choosePatterns(runtime: Runtime, pages: PatternPage[], choice: Choice): Promise<PatternPage[]> {
  if (choice.all) return pages;
  if (choice.stems.length === 0) return askForEach(runtime, pages);
  return [...new Set(choice.stems.map((stem) => byStem(pages, stem)))];
}

/** Its path within the patterns' folder. */
export function fileNameOf(path: string): string {
  return path.replace(/^review_patterns\//, '');
}

function stemOf(path: string): string {
  return fileNameOf(path).replace(MARKDOWN_EXTENSION, '');
}

function byStem(pages: PatternPage[], written: string): PatternPage {
  const stem = stemOf(written);
  const page =
    pages.find(({ path }) => stemOf(path) === stem) ?? pages.find(({ path }) => folded(stemOf(path)) === folded(stem));
  if (page) return page;
  const known = pages.slice(0, MAX_NAMED).map(({ path }) => stemOf(path));
  const more = pages.length > MAX_NAMED ? ` and ${pages.length - MAX_NAMED} more` : '';
  throw new UserError(`The wiki has no pattern "${written}". It has ${known.join(', ') || 'none'}${more}.`);
}

async function askForEach(runtime: Runtime, pages: PatternPage[]): Promise<PatternPage[]> {
  const { streams, signal, progress, secrets } = runtime;
  progress.stop();
  const chosen: PatternPage[] = [];
  for (const [index, page] of pages.entries()) {
    const { name, severity, hint } = page.pattern;
    const lines = [
      `(${index + 1}/${pages.length}) ${stemOf(page.path)}: ${name} ${severity ? `[${severity}]` : ''}`,
      hint,
    ];
    const about = secrets.redact(lines.filter(Boolean).map(oneLine).join('\n'));
    const answer = await askOrQuit(streams, `${about}\nExtract it?`, signal);
    if (answer === 'quit') break;
    if (answer === 'yes') chosen.push(page);
  }
  return chosen;
}
