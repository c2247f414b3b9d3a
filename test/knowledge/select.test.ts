import fc from 'fast-check';
import { expect, it } from 'vitest';
import { pathMatcher } from '../../src/knowledge/patterns/globs.ts';
import { applicablePatterns, appliesToPath } from '../../src/knowledge/patterns/select.ts';
import { detectTags } from '../../src/knowledge/patterns/tags.ts';
import { collector, pattern, sourceOf } from './support.ts';

it.each([
  [{ 'svc/go.mod': '', Dockerfile: '', 'c/Chart.yaml': '' }, [], ['docker', 'go', 'helm']],
  [{ 'vendor/x/go.mod': '', 'a/b/c/d/e/Cargo.toml': '', 'a/b/c/d/pom.xml': '' }, [], ['java']],
  [{ 'package.json': '{}', 'tsconfig.json': '' }, [], ['typescript']],
  [{ 'package.json': '{}' }, ['src/a.ts'], ['javascript', 'typescript']],
  [{ 'docs/package.json': '{"devDependencies":{"vitepress":"1"}}' }, ['README.md'], []],
  [{ 'a.yaml': 'apiVersion: v1\nkind: Pod', '.github/workflows/ci.yml': '' }, [], ['github-actions', 'kubernetes']],
  [{ 'a.yaml': 'kind: Pod' }, [], []],
])('detects the tags of %j with changes %j', async (files, changed, tags) => {
  expect(await detectTags(sourceOf(files), changed)).toEqual(tags);
});

it.each([
  [[], 'a.ts', true],
  [['src/**/*.{ts, tsx}'], 'SRC/.hidden/A.TSX', true],
  [['src/*.ts'], 'src/a/b.ts', false],
  [['src/*.ts'], 'lib/src/b.ts', false],
  [['*.go'], 'a/b/c.go', true],
  [['./src/api/'], 'src/api/v1/a.ts', true],
  [['/Makefile'], 'a/Makefile', false],
  [['app/(auth)/[id]/**'], 'app/(auth)/[id]/page.tsx', true],
  [['c++/**'], 'c++/a.cc', true],
  [['*.ts', '!*.test.ts'], 'a/b.test.ts', false],
  [['!vendor'], 'a.go', true],
])('matches %j against %s: %s', (appliesToPaths, path, expected) => {
  expect(appliesToPath(pattern('a', { appliesToPaths }), path)).toBe(expected);
});

function select(patterns, tags, maxPatterns = 0) {
  const { warnings, warn } = collector();
  return { names: applicablePatterns(patterns, { tags, maxPatterns }, warn).map(({ name }) => name), warnings };
}

it('selects by tag, and keeps everything when there are no tags', () => {
  const patterns = [
    pattern('any'),
    pattern('go', { appliesWhen: ['rust', 'go'] }),
    pattern('java', { appliesWhen: ['java'] }),
  ];
  expect(select(patterns, ['go'])).toEqual({ names: ['any', 'go'], warnings: [] });
  expect(select(patterns, []).names).toEqual(['any', 'go', 'java']);
});

it('warns about a pattern that could never apply', () => {
  expect(select([pattern('a', { appliesWhen: ['pyhton'] })], ['python'])).toEqual({
    names: [],
    warnings: [expect.stringMatching(/wiki:a.md.*pyhton/)],
  });
});

it('keeps the most severe under a limit', () => {
  const patterns = [undefined, 'INFO', 'INFO', 'BLOCKING'].map((severity, n) => pattern(`p${n}`, { severity }));
  expect(select(patterns, [], 2)).toEqual({
    names: ['p1', 'p3'],
    warnings: [expect.stringContaining('--max-patterns')],
  });
});

it('matches a glob without a slash as it matches the same glob at any depth', () => {
  const glob = fc
    .stringMatching(/^(a|B|\.|\*|\?|\{a,b\.c\}|\[ab\]|\[\^a\]|\(|\+|\$){1,4}$/)
    .filter((text) => !/\*\*|^\.+$/.test(text));
  const name = fc.stringMatching(/^[abcB.(+$]{1,3}$/).filter((text) => !/^\.+$/.test(text));
  const verdicts = new Set();
  fc.assert(
    fc.property(glob, fc.array(name, { minLength: 1, maxLength: 3 }), (written, names) => {
      const verdict = pathMatcher([written])(names.join('/'));
      expect(verdict).toBe(pathMatcher([`**/${written}`])(names.join('/')));
      verdicts.add(verdict);
    }),
    { seed: 19, numRuns: 5000 },
  );
  expect(verdicts.size).toBe(2);
});
