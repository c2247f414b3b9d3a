import fc from 'fast-check';
import { expect } from 'vitest';
import { linesOf } from '../../src/core/change.ts';
import { splitLines } from '../../src/core/patch.ts';
import { readChange } from '../../src/git/diff.ts';
import { Git } from '../../src/git/git.ts';
import { test } from '../support/world.ts';

const line = fc.constantFrom(
  'a',
  'b',
  '',
  '-- x',
  '++ y',
  '@@ -1 +1 @@',
  'diff --git a/x b/x',
  '\\ No newline',
  'é\u2028z',
  'cr\rinside',
);
const text = fc
  .tuple(fc.array(line, { maxLength: 20 }), fc.constantFrom('\n', '\r\n'), fc.boolean())
  .map(([lines, ending, final]) => lines.join(ending) + (final ? ending : ''));

test('each line of a diff has the number and text that it has in its file', async ({ world, github }) => {
  const pairs = fc.sample(fc.tuple(text, text), { seed: 5, numRuns: 300 });
  const side = (index) => Object.fromEntries(pairs.map((pair, name) => [name, pair[index]]));
  const repo = github.createRepo('acme/shop', { files: side(0) });
  repo.commit('work', side(1));

  const files = await readChange(Git.create(repo.dir, world.env, new AbortController().signal), 'main', 'work', 3);

  expect(files).toHaveLength(pairs.filter(([before, after]) => before !== after).length);
  for (const file of files) {
    const [before, after] = pairs[file.path].map(splitLines);
    const lines = linesOf(file);
    for (const { kind, text, baseLine, headLine } of lines) {
      if (kind !== 'added') expect(text).toBe(before[baseLine - 1]);
      if (kind !== 'removed') expect(text).toBe(after[headLine - 1]);
    }
    const count = (kind) => lines.filter((each) => each.kind === kind).length;
    expect(count('added') - count('removed')).toBe(after.length - before.length);
  }
});
