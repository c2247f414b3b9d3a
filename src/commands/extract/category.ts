import { blocksOf, fieldOf, headingOf } from '../../knowledge/markdown.ts';

const CATEGORY = '**Category**: review';

/** The pattern with the category `review`, and otherwise as it was. A header line wins over front matter. */
export function withReviewCategory(text: string): string {
  const lines = text.split('\n');
  const blocks = [...blocksOf(lines)];
  const bodyStart = blocks.find((block) => headingOf(block)?.level === 2)?.start ?? lines.length;
  const fields = blocks.filter((block) => block.start < bodyStart && block.kind === 'line' && fieldOf(block.text));
  const category = fields.findLast((block) => fieldOf(block.text)?.key === 'category');
  if (category) return lines.with(category.start, CATEGORY).join('\n');
  // Before a field rather than after one, whose value may go on over several lines.
  const last = fields.findLast((block) => fieldOf(block.text)?.bold);
  return (last ? lines.toSpliced(last.start, 0, CATEGORY) : lines.toSpliced(bodyStart, 0, CATEGORY, '')).join('\n');
}
