// PLANWERK_BENCH_RULES is the folder `_reviewers` of baz-scm/awesome-reviewers: each rule, with the code it came from.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { groupBy } from '../../src/core/group.ts';
import { sha256 } from '../../src/core/hash.ts';
import { directorySource } from '../../src/knowledge/directory-source.ts';
import { loadPatterns } from '../../src/knowledge/patterns/load.ts';
import { patternsForPrompts, patternText } from '../../src/knowledge/patterns/prompt.ts';
import { record } from './measure.ts';

const FOLDER = process.env.PLANWERK_BENCH_RULES;
const HUNKS = 10;

function originOf(pattern) {
  const file = join(FOLDER, pattern.path.replace(/\.md$/, '.json'));
  const [first] = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : [];
  const changed = (first?.commented_code ?? '').split('\n').filter((line) => /^[+-]/.test(line));
  return changed.length > 0
    ? {
        pattern,
        repo: first.repo_full_name,
        path: first.pr_file,
        text: [first.pr_file, ...changed.map((line) => line.slice(1))].join('\n'),
      }
    : [];
}

test.skipIf(!FOLDER).for([
  [1000, 90],
  [Infinity, 75],
])('a rule is shown for its own hunk, among %d patterns', async ([count, atLeast]) => {
  const loaded = await loadPatterns([{ tier: 'source', label: '', files: directorySource(FOLDER), dir: '' }], () => {});
  const byRepo = [...groupBy(loaded.flatMap(originOf), ({ repo }) => repo)].sort(([a], [b]) =>
    sha256(a).localeCompare(sha256(b)),
  );
  const rules = byRepo.flatMap(([, own]) => own).slice(0, count);
  const patterns = rules.map(({ pattern }) => pattern);
  const changes = [...groupBy(rules, ({ repo }) => repo).values()].filter((own) => own.length >= HUNKS).slice(0, 60);
  let [shown, largest] = [0, 0];
  for (const hunks of changes.map((own) => own.slice(0, HUNKS))) {
    const paths = hunks.map(({ path }) => path);
    const focus = { paths, text: '', topics: () => hunks.map(({ text }) => text) };
    const { shared, own } = patternsForPrompts(patterns, paths, { scopeByPath: false })(focus);
    shown += hunks.filter(
      ({ pattern }) => own.includes(`- ${pattern.name} | `) || own.includes(patternText(pattern)),
    ).length;
    largest = Math.max(largest, Buffer.byteLength(shared + own));
  }
  const name = `${changes.length * HUNKS} hunks among ${patterns.length} of ${loaded.length} patterns`;
  record(`${name}, with their rule's hint`, (100 * shown) / (changes.length * HUNKS), { atLeast, unit: '%' });
  record(`${name}, the largest prompt`, largest / 1024, { atMost: 60, unit: ' KB' });
});
