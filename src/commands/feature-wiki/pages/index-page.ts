import { paragraphs } from '../../../core/template.ts';
import { oneLine } from '../../../core/text.ts';
import { type FeaturePage, lastChanged } from './feature-page.ts';

const MARKER = '<!-- planwerk-agent:feature-index v1. Generated: edits here are replaced. -->';
const LISTED_DIGESTS = 30;
const MAX_SUMMARY_CHARACTERS = 300;

export function renderIndex(features: FeaturePage[], digestIds: string[]): string {
  const listed = features.toSorted((a, b) => (a.id < b.id ? -1 : 1)).map(indexLine);
  const digests = digestIds
    .toSorted()
    .reverse()
    .slice(0, LISTED_DIGESTS)
    .map((id) => `- [${id.replace('digests/', '')}](${id}.md)`);
  const recent = digests.length > 0 ? paragraphs('## Recent digests', digests.join('\n')) : '';
  return `${paragraphs(MARKER, '# Features', listed.join('\n') || 'There are none yet.', recent)}\n`;
}

function indexLine(page: FeaturePage): string {
  const [sentence = ''] = oneLine(page.overview.split('\n\n')[0] ?? '').split(/(?<=[.!?]) (?=\p{Lu})/u);
  // Cutting Markdown short could open a code span, so a long first sentence is left out.
  const summary = sentence && sentence.length <= MAX_SUMMARY_CHARACTERS ? `: ${sentence}` : '';
  const changed = lastChanged(page);
  return `- ${linkTo(page, '')}${summary}${changed ? ` (${changed})` : ''}`;
}

/** `root` leads from the linking page to the store's top. */
export function linkTo({ id, title }: FeaturePage, root: string): string {
  return `[${title.replace(/(?<!\\)[[\]]/g, '\\$&')}](${root}${id}.md)`;
}
