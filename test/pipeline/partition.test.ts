import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linesOf } from '../../src/core/change.ts';
import { MAX_PART_CHARACTERS, partition } from '../../src/pipeline/review/partition.ts';

const path = fc
  .tuple(fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength: 3 }), fc.nat(99))
  .map(([folders, name]) => [...folders, `${name}.ts`].join('/'));
const sizes = fc.dictionary(path, fc.oneof({ weight: 20, arbitrary: fc.nat(8) }, fc.nat(200)), {
  minKeys: 1,
  maxKeys: 120,
  size: 'max',
});

function filesOf(lineCounts) {
  return Object.keys(lineCounts)
    .sort()
    .map((name) => ({
      path: name,
      hunks: [
        {
          lines: Array.from({ length: lineCounts[name] }, (_, index) => ({
            kind: 'added',
            headLine: index + 1,
            text: 'x'.repeat(1000),
          })),
        },
      ],
    }));
}

const places = (files) => files.flatMap((file) => linesOf(file).map((line) => `${file.path}:${line.headLine}`));
const namesOf = (part) => part.files.map((file) => file.path);

test('every line is in one part, and every part is within its limits', () => {
  fc.assert(
    fc.property(sizes, fc.integer({ min: 1, max: 30 }), (lineCounts, maxFiles) => {
      const files = filesOf(lineCounts);
      const parts = partition(files, maxFiles);
      expect(parts.flatMap((part) => places(part.files))).toEqual(places(files));
      expect(new Set(parts.flatMap(namesOf)).size).toBe(files.length);
      for (const part of parts) {
        expect(part.files.length).toBeLessThanOrEqual(maxFiles);
        expect(places(part.files).length * 1000).toBeLessThanOrEqual(MAX_PART_CHARACTERS);
      }
    }),
    { seed: 2, numRuns: 60 },
  );
});

test('growing one file changes no part but its own', () => {
  fc.assert(
    fc.property(sizes, fc.nat(), fc.nat(150), (lineCounts, pick, growth) => {
      const edited = Object.keys(lineCounts)[pick % Object.keys(lineCounts).length];
      const before = partition(filesOf(lineCounts), 10).map(namesOf);
      const after = partition(filesOf({ ...lineCounts, [edited]: lineCounts[edited] + growth }), 10).map(namesOf);
      expect(after).toEqual(expect.arrayContaining(before.filter((names) => !names.includes(edited))));
    }),
    { seed: 3, numRuns: 60 },
  );
});
