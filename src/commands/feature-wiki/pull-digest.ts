import { type ChangedFile, linesOf } from '../../core/change.ts';
import { UserError } from '../../core/errors.ts';
import { describeFile, renderPatch } from '../../core/patch.ts';
import { itemName, repoName } from '../../core/references.ts';
import { paragraphs } from '../../core/template.ts';
import { oneLine, truncate } from '../../core/text.ts';
import { readChange } from '../../git/diff.ts';
import { GitError } from '../../git/git.ts';
import type { MergeFacts } from '../../github/merged-pulls.ts';
import { exclusionByName } from '../../pipeline/review/exclusions.ts';
import type { Services } from '../../pipeline/services.ts';

const MAX_BODY_CHARACTERS = 8000;
const MAX_LIST_CHARACTERS = 12_000;
const MAX_DIFF_CHARACTERS = 40_000;
const MAX_EXCERPTED_FILES = 40;
const CONTEXT_LINES = 3;

/** All that an ingest knows about a pull request. */
export interface MergedChange {
  facts: MergeFacts;
  /** Undefined when the change is too large to compare. */
  files: ChangedFile[] | undefined;
}

/** From git's objects, with no checkout. */
export async function readMergedChange(services: Services, facts: MergeFacts): Promise<MergedChange> {
  services.progress.stage(`Fetching ${repoName(facts.repo)}`);
  const clone = await services.githubClone(repoName(facts.repo));
  await clone.fetch([facts.baseSha, facts.headSha]);
  const base = (await clone.git.optional(['merge-base', facts.baseSha, facts.headSha])) ?? facts.baseSha;
  const files = await readChange(clone.git, base, facts.headSha, CONTEXT_LINES).catch((error: unknown): undefined => {
    if (!(error instanceof UserError) || error instanceof GitError) throw error;
    services.log.warn(`${itemName(facts)} is too large to compare, so only its description is read.`);
  });
  return { facts, files };
}

/** About 60,000 characters at most, however large the pull request. */
export function renderPullDigest({ facts, files }: MergedChange): string {
  const about = [
    `# ${itemName(facts)}: ${oneLine(facts.title)}`,
    facts.mergedAt ? `Merged into ${facts.baseBranch} at ${facts.mergedAt}.` : 'Not merged.',
    `Labels: ${truncate(facts.labels.join(', '), 1000) || 'none'}`,
  ];
  const description = truncate(facts.body.replaceAll('\r\n', '\n').trim(), MAX_BODY_CHARACTERS) || '(none)';
  const change = files
    ? [
        `## Changed files (${files.length})`,
        firstLines(files.map(fileLine), MAX_LIST_CHARACTERS),
        '## Diff excerpt',
        excerptOf(files),
      ]
    : ['The change is too large to list.'];
  return `${paragraphs(about.join('\n'), '## Description', description, ...change)}\n`;
}

function fileLine(file: ChangedFile): string {
  const count = (kind: string): number => linesOf(file).filter((line) => line.kind === kind).length;
  return `- ${describeFile(file)} +${count('added')} -${count('removed')}`;
}

/** Small patches are shown whole and large ones share the rest, so that one file cannot crowd out the others. */
function excerptOf(files: ChangedFile[]): string {
  const telling = files.filter(
    ({ path, hunks, status }) => hunks.length > 0 && status !== 'deleted' && !exclusionByName(path),
  );
  const patches = telling.slice(0, MAX_EXCERPTED_FILES).map(renderPatch);
  const shown = new Map<string, string>();
  let room = MAX_DIFF_CHARACTERS;
  for (const [index, patch] of patches.toSorted((a, b) => a.length - b.length).entries()) {
    const excerpt = firstLines(patch.split('\n'), room / (patches.length - index));
    shown.set(patch, excerpt);
    room -= excerpt.length;
  }
  const left = files.length - patches.length;
  return (
    paragraphs(...patches.map((patch) => shown.get(patch)), left > 0 ? `(not shown: ${left} of the files)` : '') ||
    '(no text)'
  );
}

function firstLines(lines: string[], characters: number): string {
  let used = 0;
  const end = lines.findIndex((line) => {
    used += line.length + 1;
    return used > characters;
  });
  return (end < 0 ? lines : [...lines.slice(0, end), `(${lines.length - end} more lines)`]).join('\n');
}
