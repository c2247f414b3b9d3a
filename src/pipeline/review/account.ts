import { linesOf } from '../../core/change.ts';
import { groupBy, sum } from '../../core/group.ts';
import type { Analysis, Finding } from '../../core/report.ts';
import { plural } from '../../core/text.ts';
import { isRuleFile } from '../context/guidance.ts';
import type { KnowledgeSources } from '../context/resolve.ts';
import type { PassOutcome } from './model-findings.ts';
import type { Outcome } from './outcomes.ts';
import { partOf } from './partition.ts';
import { type Plan, PRIMARY } from './plan.ts';
import type { MissingFile } from './readable.ts';

/** More summaries than this are a wall of text. */
const MAX_PART_SUMMARIES = 4;

/** What each check examined and changed. `anchored` are the findings before merging. */
export function gatesOf(
  plan: Plan,
  answers: PassOutcome[],
  anchored: Finding[],
  checked: Finding[],
): Analysis['gates'] {
  const count = (findings: Finding[], test: (finding: Finding) => unknown): number => findings.filter(test).length;
  const lineChecks = (outcome: Finding['line_check']): number =>
    count(anchored, ({ line_check }) => line_check === outcome);
  const missing = [...plan.missing, ...unreadFiles(answers)];
  const changed = plan.scope.files.length;
  return {
    anchor: {
      examined: anchored.length,
      reanchored: lineChecks('reanchored'),
      relocated: lineChecks('relocated'),
      unanchored: lineChecks('unanchored'),
    },
    snippet: {
      examined: count(anchored, ({ snippet_check }) => snippet_check),
      demoted: count(anchored, ({ snippet_check }) => snippet_check?.startsWith('demoted')),
      recovered_outside_diff: count(anchored, ({ snippet_check }) => snippet_check?.startsWith('verified')),
    },
    claim: {
      sent: count(checked, ({ claim_check }) => claim_check),
      verdicts: count(checked, ({ claim_check }) => claim_check === 'confirmed' || claim_check === 'refuted'),
      refuted: count(checked, ({ claim_check }) => claim_check === 'refuted'),
    },
    files: { changed, reviewed: changed - missing.length - plan.excluded.length, missing },
  };
}

function unreadFiles(answers: PassOutcome[]): MissingFile[] {
  const unread = new Map<string, MissingFile>();
  for (const { pass, part, error } of answers) {
    if (pass !== PRIMARY || !error) continue;
    for (const { path } of part?.files ?? [])
      unread.set(path, { file: path, status: 'unreported', reason: error.message });
  }
  return [...unread.values()];
}

export function partitionsOf(
  { parts }: Plan,
  outcomes: Outcome<unknown>[],
  findings: Finding[],
): Analysis['partitions'] {
  if (parts.length < 2 || outcomes.length === 0) return [];
  const outcomesByPart = groupBy(outcomes, ({ part }) => part);
  const findingsByPart = groupBy(findings, (finding) => partOf(finding, parts));
  return parts.map((part) => ({
    files: part.files.length,
    lines: sum(part.files, (file) => sum(linesOf(file), ({ kind }) => Number(kind !== 'context'))),
    findings: findingsByPart.get(part)?.length ?? 0,
    label: part.label,
    reused: outcomesByPart.get(part)?.every(({ reused }) => reused) ?? false,
  }));
}

export function summaryOf({ parts, scope }: Plan, answers: PassOutcome[]): string {
  if (scope.files.length === 0) return 'There are no changes to review.';
  if (parts.length === 0) return `No file has text to ${scope.base ? 'review' : 'audit'}.`;
  const summaries = answers.flatMap(({ pass, answer }) =>
    pass === PRIMARY && answer && 'summary' in answer ? [answer.summary.trim()] : [],
  );
  if (parts.length <= MAX_PART_SUMMARIES) return [...new Set(summaries)].join('\n\n');
  const files = new Set(parts.flatMap((part) => part.files.map(({ path }) => path))).size;
  return `${plural(files, 'file')} ${files === 1 ? 'was' : 'were'} split into ${parts.length} parts, of which ${summaries.length} were read.`;
}

const MAX_NAMED = 10;

/** Says so when a change edits the files that steer reviews. */
export function ruleChangeNotices({ scope: { files }, editedGuidance }: Plan, { sources }: KnowledgeSources): string[] {
  const folders = sources.flatMap(({ pathOnBase }) => pathOnBase ?? []);
  const steers = (path: string): boolean =>
    isRuleFile(path) || editedGuidance.includes(path) || folders.some((folder) => `${path}/`.startsWith(`${folder}/`));
  const edited = files.flatMap(({ path, previousPath }) => [previousPath ?? [], path].flat()).filter(steers);
  if (edited.length === 0) return [];
  const more = edited.length > MAX_NAMED ? ` and ${edited.length - MAX_NAMED} more` : '';
  return [
    `This change edits files that steer reviews and agents: ${edited.slice(0, MAX_NAMED).join(', ')}${more}. The edits had no effect on this review, which went by the base. Have a person read them.`,
  ];
}
