import { posix } from 'node:path';
import { section } from '../../claude/prompt.ts';
import type { ChangedFile } from '../../core/change.ts';
import { inBackground } from '../../core/once.ts';
import { describeFile, quotePath, renderPatch } from '../../core/patch.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import { readChange } from '../../git/diff.ts';
import { Tree } from '../../git/tree.ts';
import type { ChangeFacts, Linked, OpenChange } from '../subject/subject.ts';
import reviewPrompt from './prompts/review.md';
import { inContext } from './related.ts';
import type { Scope } from './scope.ts';

const instructions = section(reviewPrompt, 'instructions');
const onePart = section(reviewPrompt, 'one-part');
const primary = section(reviewPrompt, 'primary');
const wholeChange = section(reviewPrompt, 'whole-change');

const CONTEXT_LINES = 5;
const MAX_ISSUE_CHARACTERS = 8000;
const MAX_LISTED_FILES = 60;

export async function changeScope(
  { git, base }: OpenChange,
  facts: ChangeFacts,
  issues: Linked[] = [],
): Promise<Scope> {
  const rules = new Tree(git, facts.rules);
  const description = paragraphs(
    delimit('description', paragraphs(facts.title, facts.body)),
    ...issues.flatMap(({ name, text, decisions }) => [
      delimit('linked_issue', truncate(text, MAX_ISSUE_CHARACTERS), { name }),
      decisions,
    ]),
  );
  const head = new Tree(git, facts.head);
  const reading = readChange(git, base, head.id, CONTEXT_LINES);
  // Later stages need both listings, one after the other.
  inBackground(Promise.all([rules.list(''), head.list('')]));
  const files = await reading;
  return {
    head,
    base: base === rules.id ? rules : new Tree(git, base),
    rules,
    files,
    changedPaths: files.map(({ path }) => path),
    about: facts,
    instructions: { name: 'review', template: instructions },
    primaryTask: { name: 'primary', template: primary },
    overview: (parts, excluded) =>
      paragraphs(
        description,
        delimit(
          'not_shown',
          listed(excluded.map(({ path, reason, summary }) => `${quotePath(path)} (${reason}): ${summary}`)),
        ),
        parts.length > 1 ? paragraphs(delimit('whole_change', outlineOf(files)), onePart) : '',
      ),
    async present(part, symbols): Promise<string> {
      if (!part) return wholeChange;
      const { files: shown, related } = symbols ? await inContext(part.files, symbols) : { ...part, related: '' };
      return paragraphs(delimit('patch', shown.map(renderPatch).join('\n\n')), delimit('related_code', related));
    },
  };
}

/** Names only, so that it stays the same while files are edited. */
function outlineOf(files: ChangedFile[]): string {
  if (files.length <= MAX_LISTED_FILES) return files.map(describeFile).join('\n');
  return listed([...new Set(files.map(({ path }) => quotePath(`${posix.dirname(path)}/`)))]);
}

function listed(lines: string[]): string {
  return [...lines.slice(0, MAX_LISTED_FILES), ...(lines.length > MAX_LISTED_FILES ? ['(and more)'] : [])].join('\n');
}
