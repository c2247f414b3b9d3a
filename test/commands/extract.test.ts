import { expect, test } from 'vitest';
import { withReviewCategory } from '../../src/commands/extract/files.ts';
import { parsePattern } from '../../src/knowledge/patterns/parse.ts';

const parse = (text) => parsePattern(text, { tier: 'wiki', path: 'a.md', origin: 'a.md' }, expect.unreachable);

test.for([
  '# Review Pattern: A\n\n**Severity**: INFO\n**Category:** technology\n\n## What\n\n**Category**: kept\n',
  '# Review Pattern: A\n\n**Severity**: INFO\n**Applies-When**:\n- go\n- rust\n\n## What\n\nText\n',
  '---\ncategory: technology\n---\n# Review Pattern: A\n\n## What\n\nText\n',
  '# Review Pattern: A',
])('only the category changes in %j', async (text) => {
  expect(await parse(withReviewCategory(text))).toEqual({ ...(await parse(text)), category: 'review' });
});
