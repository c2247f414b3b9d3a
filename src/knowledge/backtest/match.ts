import { groupBy } from '../../core/group.ts';
import type { Git } from '../../git/git.ts';
import { blobsOf, type PastChange, type PastFile } from '../../git/history.ts';
import { MARKDOWN_EXTENSION } from '../page.ts';
import { grammarOf } from '../rules/languages.ts';
import { concerns, matchRules, type RuleHit } from '../rules/match.ts';
import type { Rule } from '../rules/run.ts';
import type { SourceFile } from '../rules/source-file.ts';
import type { Match } from './flagged-lines.ts';

export interface Matching {
  signal?: AbortSignal;
  excludes?: (path: string) => boolean;
}

export interface Matched {
  matches: Map<PastFile, Match[]>;
  /** Minified, or too large to parse. */
  skippedFiles: number;
  timedOut: boolean;
}

/** What a review of each change would have matched. */
export async function matchChanges(
  rules: Rule[],
  git: Git,
  changes: PastChange[],
  { signal, excludes }: Matching,
): Promise<Matched> {
  const files = changes
    .flatMap(({ files = [] }) => files)
    .filter(
      ({ path, edits }) => edits.some(({ added }) => added.length > 0) && concerns(rules, path) && !excludes?.(path),
    );
  const hasSyntax = rules.some(({ syntax }) => syntax.length > 0);
  // A regex needs only the added lines, except to know a pattern's own page.
  const needsWhole = ({ path }: PastFile): boolean =>
    MARKDOWN_EXTENSION.test(path) || (hasSyntax && grammarOf(path) !== undefined);
  const whole = files.filter(needsWhole);
  const partial = files.filter((file) => !needsWhole(file));

  async function* sources(): AsyncGenerator<SourceFile> {
    let index = 0;
    for await (const text of blobsOf(
      git,
      whole.map(({ blobs }) => blobs?.head ?? ''),
    )) {
      const file = whole[index] as PastFile;
      yield { path: file.path, text, added: new Set(addedLines(file).map(({ line }) => line)), key: String(index++) };
    }
    for (const { path, edits } of partial) {
      yield { path, text: edits.flatMap(({ added }) => added).join('\n'), key: String(index++) };
    }
  }
  const { hits, skipped, stopped } = await matchRules(rules, sources(), { signal });
  const matches = new Map<PastFile, Match[]>();
  for (const [index, found] of groupBy(hits, ({ key }) => Number(key))) {
    const file = (whole[index] ?? partial[index - whole.length]) as PastFile;
    const lines = addedLines(file);
    matches.set(
      file,
      index < whole.length ? firstAddedLines(found, lines) : found.flatMap(({ line }) => lines[line - 1] ?? []),
    );
  }
  return { matches, skippedFiles: skipped.length, timedOut: stopped.length > 0 };
}

function addedLines({ path, edits }: PastFile): Match[] {
  return edits.flatMap(({ headStart, added }) =>
    added.map((text, offset) => ({ path, line: headStart + offset, text })),
  );
}

/** A match of several lines is followed by the first that the commit added. */
function firstAddedLines(hits: RuleHit[], added: Match[]): Match[] {
  let at = 0;
  const lines = hits.flatMap(({ line }) => {
    while ((added[at]?.line ?? Infinity) < line) at++;
    return added[at] ?? [];
  });
  return [...new Set(lines)];
}
