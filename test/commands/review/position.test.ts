import fc from 'fast-check';
import { expect } from 'vitest';
import { CodeIndex } from '../../../src/commands/review/post/code-index.ts';
import { positionOf } from '../../../src/commands/review/post/threads.ts';
import { GITHUB_CONTEXT_LINES, readChange } from '../../../src/git/diff.ts';
import { Git } from '../../../src/git/git.ts';
import { test } from '../../support/world.ts';

const LINES = Array.from({ length: 40 }, (_, at) => `line ${at + 1}`);

test('a range has a position exactly when GitHub would take it', async ({ world, github }) => {
  const edit = fc.tuple(fc.nat(40), fc.nat(3), fc.nat(3));
  const cases = fc.sample(fc.array(edit, { minLength: 1, maxLength: 4 }), { seed: 20, numRuns: 25 });
  const textsOf = (linesOf) => Object.fromEntries(cases.map((edits, at) => [`${at}.txt`, linesOf(edits).join('\n')]));
  const apply = (lines, [at, removed, added]) => lines.toSpliced(at, removed, ...Array(added).fill(`new ${at}`));
  const repo = github.createRepo('acme/diffs', { files: textsOf(() => LINES) });
  repo.commit(
    'feature',
    textsOf((edits) => edits.reduce(apply, LINES)),
  );
  const pull = repo.openPull({ head: 'feature' });
  const git = Git.create(repo.dir, world.env, new AbortController().signal);
  const files = await readChange(git, repo.sha('main'), pull.headSha, GITHUB_CONTEXT_LINES);
  const diff = pull.diffAt(pull.headSha);

  const seen = new Set();
  const line = fc.integer({ min: 1, max: 50 });
  const property = fc.property(fc.constantFrom(...files), line, fc.nat(12), fc.boolean(), (file, first, more, left) => {
    const side = left ? 'LEFT' : 'RIGHT';
    const wanted = { path: file.path, line: first + more, side, ...(more && { start_line: first, start_side: side }) };
    const position = positionOf({ line: first, line_end: first + more, side: left ? 'base' : undefined }, file);
    seen.add(Boolean(position));
    if (!position) return void expect(() => diff.check(wanted)).toThrow();
    expect(position).toEqual(wanted);
    diff.check(position);
  });
  fc.assert(property, { seed: 20, numRuns: 1500 });
  expect(seen.size).toBe(2);
});

test('marked lines are found again after any insertion outside them, and not after an edit inside', () => {
  const property = fc.property(fc.nat(35), fc.nat(4), fc.nat(40), fc.nat(9), (start, more, at, count) => {
    fc.pre(at <= start || at > start + more);
    const span = { line: start + 1, lineEnd: start + 1 + more };
    const mark = new CodeIndex(LINES).mark(span);
    const moved = LINES.toSpliced(at, 0, ...Array(count).fill('inserted'));
    const line = span.line + (at <= start ? count : 0);
    expect(new CodeIndex(moved).find(mark, span)).toEqual({ line, lineEnd: line + more, intact: true });
    expect(new CodeIndex(moved.with(line - 1 + more, 'edited')).find(mark, span).intact).toBe(false);
  });
  fc.assert(property, { seed: 21 });
});
