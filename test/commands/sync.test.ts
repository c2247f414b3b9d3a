import fc from 'fast-check';
import { expect, test } from 'vitest';
import { verifyFlags } from '../../src/commands/sync/verify.ts';
import { CitedPaths } from '../../src/pipeline/cited-paths.ts';

const pages = [...'abcdef'].map((path) => ({ path, kind: 'memory' }));
const code = await CitedPaths.of({ list: async () => [{ path: 'src/db/pool.ts', kind: 'file' }] });
const flag = { reason: 'Gone.', confidence: 'verified', superseded_by: '', missing_files: [] };

test('whatever the model flags, a redundant page has a real one that stays', () => {
  const path = fc.constantFrom(...'abcdefz');
  const classification = fc.constantFrom('redundant', 'redundant', 'stale');
  const flags = fc.array(fc.record({ path, classification, superseded_by: path }), { maxLength: 12 });
  let redundant = 0;
  fc.assert(
    fc.property(flags, (some) => {
      const all = some.map((one) => ({ ...flag, ...one }));
      const entries = verifyFlags(all, pages, code, () => {});
      const flagged = entries.map((entry) => entry.path);
      expect(flagged).not.toContain('z');
      for (const entry of entries.filter((one) => one.classification === 'redundant')) {
        redundant++;
        expect([...'abcdef'].filter((name) => !flagged.includes(name))).toContain(entry.superseded_by);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(redundant).toBeGreaterThan(100);
});

test.for([
  ['./src/db/pool.ts', 'uncertain'],
  ['`src/db/pool.ts:12`', 'uncertain'],
  ['src/db/', 'uncertain'],
  ['src/db/gone.ts', 'verified'],
  ['', 'verified'],
])('a page that is stale because %j is gone is %s', ([path, confidence]) => {
  const flags = [{ ...flag, path: 'a', classification: 'stale', missing_files: [path] }];
  expect(verifyFlags(flags, pages, code, () => {})).toMatchObject([{ confidence }]);
});
