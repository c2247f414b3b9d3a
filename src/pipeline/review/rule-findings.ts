import { type ChangedFile, linesOf } from '../../core/change.ts';
import type { FileEntry } from '../../core/files.ts';
import { groupBy } from '../../core/group.ts';
import type { Unchecked } from '../../core/report.ts';
import { plural, truncate } from '../../core/text.ts';
import type { Draft } from '../../findings/anchor.ts';
import type { Tree } from '../../git/tree.ts';
import { noting } from '../../knowledge/page.ts';
import { type Pattern, patternSection } from '../../knowledge/patterns/pattern.ts';
import { appliesToPath } from '../../knowledge/patterns/select.ts';
import {
  concerns,
  MAX_PARSED_MEGABYTES,
  type Matches,
  matchRules,
  type RuleHit,
  type SkippedFile,
} from '../../knowledge/rules/match.ts';
import { compileRules } from '../../knowledge/rules/run.ts';
import { MACHINE_LINE_LENGTH, type SourceFile } from '../../knowledge/rules/source-file.ts';
import type { Runtime } from '../services.ts';
import type { Plan } from './plan.ts';
import { excuseFor } from './suppressions.ts';

export const RULES_PASS = 'rules';
const MAX_HITS_PER_RULE = 100;
const BATCH_BYTES = 8 * 2 ** 20;
const NAMED_FILES = 3;
const SKIPS: Record<SkippedFile['reason'], (files: number) => string> = {
  huge: (files) => `Syntax rules skipped ${plural(files, 'file')} of over ${MAX_PARSED_MEGABYTES} MB`,
  unparsed: (files) => `Syntax rules skipped ${plural(files, 'file')} that the parser could not finish`,
};

export interface RuleFindings {
  rules: number;
  drafts: Draft[];
  notices: string[];
  unchecked: Unchecked[];
  /** Set when a rule gave up, so that some lines were not checked. */
  error?: string;
}

/** What the patterns' mechanical rules find in new code. */
export async function findWithRules(
  { knowledge: { patterns }, scope: { files, head, base }, excluded }: Pick<Plan, 'knowledge' | 'scope' | 'excluded'>,
  { log, signal }: Pick<Runtime, 'log' | 'signal'>,
): Promise<RuleFindings> {
  const edited = files.filter(({ content, status }) => content === 'text' && status !== 'deleted');
  const paths = edited.map(({ path }) => path);
  const unchecked: Unchecked[] = [];
  // A broken rule for other paths would have had nothing to check here.
  const warn = (message: string, pattern: Pattern): void =>
    paths.some((path) => appliesToPath(pattern, path)) ? noting(unchecked, log)(message) : log.warn(message);
  const rules = await compileRules(patterns, warn, { paths, signal });
  const wanted = edited.filter(({ path }) => concerns(rules, path));
  const machineWritten = new Set(excluded.map(({ path }) => path));
  const matches = await matchRules(rules, sourcesOf(wanted, head, machineWritten), { signal });
  for (const { path, reason } of matches.skipped.filter(({ forTeam }) => forTeam)) {
    unchecked.push({ what: path, reason: `${SKIPS[reason](1)}. Split it, or leave it out of the pattern's paths.` });
  }
  const stopped = matches.stopped.map(({ pattern }) => `"${pattern.name}"`);
  const changes = new Map(base && files.map((file) => [file.path, file]));
  const excused = matches.hits.map((hit) => ({ ...hit, excuse: excuseFor(hit, changes.get(hit.path)) }));
  const standing = excused.filter(({ excuse }) => !excuse || excuse.claimed);
  const byPattern = [...groupBy(standing, (hit) => hit.pattern)];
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
    unchecked,
    notices: [
      ...capped,
      ...(standing.length < excused.length
        ? [`Comments in the code excuse ${plural(excused.length - standing.length, 'rule hit')}.`]
        : []),
      ...skipNotices(matches),
    ],
  };
}

async function* sourcesOf(files: ChangedFile[], head: Tree, machineWritten: Set<string>): AsyncGenerator<SourceFile> {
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
      const { path, previousPath } = file;
      const text = decoder.decode(contents[at]);
      yield { path, previousPath, text, machineWritten: machineWritten.has(path), ...editedLines(file) };
    }
    batch = [];
    bytes = 0;
  }
}

function editedLines(file: ChangedFile): Pick<SourceFile, 'added' | 'belowRemoved'> {
  if (file.status === 'added') return {};
  const added = new Set<number>();
  const belowRemoved = new Set<number>();
  const lines = linesOf(file);
  for (const [index, { kind, headLine = 0 }] of lines.entries()) {
    if (kind === 'added') added.add(headLine);
    else if (kind === 'context' && lines[index - 1]?.kind === 'removed') belowRemoved.add(headLine);
  }
  return { added, belowRemoved };
}

function skipNotices({ skipped, longLines }: Matches): string[] {
  const notices = [...groupBy(skipped, ({ reason }) => reason)].map(([reason, files]) => {
    const named = files.slice(0, NAMED_FILES).map(({ path }) => path);
    return `${SKIPS[reason](files.length)}: ${named.join(', ')}${files.length > NAMED_FILES ? ' and others' : ''}.`;
  });
  if (longLines > 0)
    notices.push(`The built-in rules skipped ${plural(longLines, 'line')} of over ${MACHINE_LINE_LENGTH} characters.`);
  return notices;
}

function draftOf({ pattern, path, line, text, excuse }: RuleHit & { excuse: ReturnType<typeof excuseFor> }): Draft {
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
    // The team's own rule defines the fault. A built-in one only suspects it.
    confidence: pattern.tier === 'built-in' ? 'likely' : 'verified',
    verification_note:
      excuse &&
      `This change adds "${truncate(excuse.comment, 200)}", which counts once it is merged. Until then a maintainer can dismiss the finding.`,
    confirmed_by: [RULES_PASS],
  };
}
