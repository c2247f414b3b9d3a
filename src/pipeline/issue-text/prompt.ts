import { itemName } from '../../core/references.ts';
import { delimit, paragraphs } from '../../core/template.ts';
import { truncate } from '../../core/text.ts';
import type { Issue, IssueFamily } from '../../github/issue.ts';

const PARENT_CHARACTERS = 30_000;
const SIBLING_CHARACTERS = 4_000;
const ALL_SIBLINGS_CHARACTERS = 60_000;

/** The parent and the siblings as data for a prompt. Every sibling is named; long bodies are cut. */
export function familyForPrompt(family: IssueFamily | undefined): string {
  if (!family) return '';
  const { parent, siblings } = family;
  const share = Math.min(SIBLING_CHARACTERS, Math.floor(ALL_SIBLINGS_CHARACTERS / siblings.length));
  return paragraphs(
    issueForPrompt('parent_issue', { ...parent, body: truncate(parent.body, PARENT_CHARACTERS) }),
    ...siblings.map((sibling) => issueForPrompt('sibling_issue', { ...sibling, body: truncate(sibling.body, share) })),
  );
}

export function issueForPrompt(tag: string, { ref, title, body, state }: Issue): string {
  return delimit(tag, `# ${title}\n\n${body}`, { ref: itemName(ref), state });
}
