import { type ChangedFile, linesOf } from '../../core/change.ts';
import type { FileEntry } from '../../core/files.ts';
import { groupBy } from '../../core/group.ts';
import { plural } from '../../core/text.ts';
import type { Draft } from '../../findings/anchor.ts';
import type { Tree } from '../../git/tree.ts';
import type { Pattern } from '../../knowledge/patterns/pattern.ts';
import { patternSection } from '../../knowledge/patterns/sections.ts';
import {
  concerns,
  MAX_PARSED_MEGABYTES,
  type Matches,
  matchRules,
  type RuleHit,
  type SkippedFile,
} from '../../knowledge/rules/match.ts';
import { compileRules } from '../../knowledge/rules/run.ts';
import { MAX_LINE_LENGTH, type SourceFile } from '../../knowledge/rules/source-file.ts';
import type { Runtime } from '../services.ts';

export const RULES_PASS = 'rules';
const MAX_HITS_PER_RULE = 100;
const BATCH_BYTES = 8 * 2 ** 20;
const NAMED_FILES = 3;
const SKIPS: Record<SkippedFile['reason'], (files: number) => string> = {
  binary: (files) => `Rules skipped ${plural(files, 'binary file')}`,
  minified: (files) => `Rules skipped ${plural(files, 'minified file')}`,
  huge: (files) => `Syntax rules skipped ${plural(files, 'file')} of over ${MAX_PARSED_MEGABYTES} MB`,
  unparsed: (files) => `Syntax rules skipped ${plural(files, 'file')} that the parser could not finish`,
};

export interface RuleFindings {
  rules: number;
  drafts: Draft[];
  notices: string[];
  /** Set when a rule gave up, so that some lines were not checked. */
  error?: string;
}

/** What the patterns' mechanical rules find on added lines. */
export async function findWithRules(
  patterns: Pattern[],
  files: ChangedFile[],
  head: Tree,
  { log, signal }: Pick<Runtime, 'log' | 'signal'>,
): Promise<RuleFindings> {
  const grown = files.filter((file) => file.content === 'text' && linesOf(file).some(({ kind }) => kind === 'added'));
  const paths = grown.map(({ path }) => path);
  const rules = await compileRules(patterns, (message) => log.warn(message), { paths, signal });
  const wanted = grown.filter(({ path }) => concerns(rules, path));
  const matches = await matchRules(rules, sourcesOf(wanted, head), { signal });
  const stopped = matches.stopped.map(({ pattern }) => `"${pattern.name}"`);
  const byPattern = [...groupBy(matches.hits, (hit) => hit.pattern)];
  const capped = byPattern
    .filter(([, hits]) => hits.length > MAX_HITS_PER_RULE)
    .map(
      ([{ name }, hits]) =>
        `The rule of "${name}" matches ${hits.length} lines; the first ${MAX_HITS_PER_RULE} are reported.`,
    );
  return {
    rules: rules.length,
    error: stopped.length > 0 ? `the rule of ${stopped.join(', ')} did not finish` : undefined,
    drafts: byPattern.flatMap(([, hits]) => hits.slice(0, MAX_HITS_PER_RULE).map(draftOf)),
    notices: [...capped, ...skipNotices(matches)],
  };
}

async function* sourcesOf(files: ChangedFile[], head: Tree): AsyncGenerator<SourceFile> {
  const decoder = new TextDecoder();
  let batch: { file: ChangedFile; entry: FileEntry }[] = [];
  let bytes = 0;
  for (const [index, file] of files.entries()) {
    const entry = await head.find(file.path);
    if (entry) batch.push({ file, entry });
    bytes += entry?.size ?? 0;
    if (bytes < BATCH_BYTES && index < files.length - 1) continue;
    const contents = await head.read(batch.map(({ entry }) => entry));
    for (const [at, { file }] of batch.entries()) {
      yield { path: file.path, text: decoder.decode(contents[at]), added: addedLines(file) };
    }
    batch = [];
    bytes = 0;
  }
}

function addedLines(file: ChangedFile): Set<number> {
  return new Set(linesOf(file).flatMap(({ kind, headLine }) => (kind === 'added' && headLine ? [headLine] : [])));
}

function skipNotices({ skipped, longLines }: Matches): string[] {
  const notices = [...groupBy(skipped, ({ reason }) => reason)].map(([reason, files]) => {
    const named = files.slice(0, NAMED_FILES).map(({ path }) => path);
    return `${SKIPS[reason](files.length)}: ${named.join(', ')}${files.length > NAMED_FILES ? ' and others' : ''}.`;
  });
  if (longLines > 0) notices.push(`Rules skipped ${plural(longLines, 'line')} of over ${MAX_LINE_LENGTH} characters.`);
  return notices;
}

function draftOf({ pattern, path, line, text }: RuleHit): Draft {
  const section = (heading: string): string | undefined => patternSection(pattern, heading)?.split(/\n\s*\n/)[0];
  return {
    severity: pattern.severity ?? 'WARNING',
    title: pattern.name,
    file: path,
    line,
    code_snippet: text,
    problem: section('Why it matters') ?? (pattern.hint || "This line matches the pattern's rule."),
    action: section('What to check') ?? `Follow the pattern in ${pattern.origin}.`,
    pattern: pattern.name,
    actionability: 'needs-discussion',
    confidence: 'verified',
    confirmed_by: [RULES_PASS],
  };
}
