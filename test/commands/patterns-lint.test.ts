import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { lintPatterns } from '../../src/commands/patterns/lint/run.ts';
import { DATA, hasData } from '../knowledge/support.ts';
import { test } from '../support/world.ts';

async function lint(cwd, dir) {
  let printed = '';
  const print = (text) => {
    printed += text;
  };
  const code = await lintPatterns({ cwd, print, secrets: { redact: (text) => text } }, dir, true);
  return { code, ...JSON.parse(printed) };
}

/** `fields` start on line 4, and with one line of them, `body` starts on line 8. */
const page = (fields = '', body = '', name = 'A') =>
  `# Review Pattern: ${name}\n\n**Detection-Hint**: x\n${fields}\n\n## What to check\n\n${body}\n`;
const MEMORY = '# Cents\n\n**Summary**: Whole cents.\n';
const A = 'review_patterns/a.md';

test.for([
  ['unknown severity', A, page('**Severity**: high'), 4, 'error', 'Use one of BLOCKING'],
  ['misspelt field', A, page('**Severtiy**: INFO'), 4, 'error', '**Severity**'],
  ['other field', A, page('**Owner**: us'), 4, 'warning', 'Move it below'],
  ['repeated field', A, page('**Detection-Hint**: y'), 3, 'error', 'Keep one'],
  ['late field', A, page('', '**Severity**: INFO'), 8, 'error', 'Move it up'],
  ['unknown tag', A, page('**Applies-When**: cobol'), 4, 'error', 'Applies-To-Paths'],
  ['one unknown tag', A, page('**Applies-When**: go, cobol'), 4, 'warning', 'python'],
  ['broken glob', A, page('**Applies-To-Paths**: *.{ts'), 4, 'error', 'Close each'],
  ['globs without commas', A, page('**Applies-To-Paths**: *.ts *.js'), 4, 'error', 'commas'],
  ['formatted glob', A, page('**Applies-To-Paths**: _.test._'), 4, 'error', 'backticks'],
  ['second title', A, page('', '# Review Pattern: B'), 8, 'error', 'of its own'],
  ['failing example', A, page('', "```planwerk-rule\nregex: 'a'\ninvalid: ['B. C']\n```"), 10, 'error', 'Correct one'],
  ['misnamed fence', A, page('', "```planwerk_rules\nregex: 'a'\n```"), 8, 'error', 'planwerk-rule alone'],
  ['open comment', A, page('', '<!-- to do'), 8, 'error', '-->'],
  ['bad evidence', A, page('**Evidence**: ../x.ts'), 4, 'error', 'path[#symbol]'],
  ['no title', A, '# Raw SQL\n\nAvoid it.\n', 1, 'error', '# Review Pattern'],
  ['UTF-16', A, Buffer.from(`\ufeff${page()}`, 'utf16le'), 1, 'error', 'UTF-8'],
  ['extension', 'review_patterns/a.md.txt', page(), 1, 'error', '.md'],
  ['misnamed memory', 'memories/a.md', MEMORY, 1, 'error', 'Rename it to memory/'],
  ['plain summary', 'memory/a.md', '# Cents\n\nSummary: x\n', 3, 'error', '**Summary**'],
  ['no summary', 'memory/a.md', '# Cents\n', 1, 'warning', '**Summary**'],
  ['memory evidence', 'memory/a.md', `${MEMORY}**Evidence**: a.ts @ main\n`, 4, 'error', 'path[#symbol]'],
])('%s', async ([, file, text, line, level, fix], { world }) => {
  world.write({ 'Home.md': '# Home\n', 'review_patterns/README.md': '# Ours\n', 'memory/ok.md': MEMORY, [file]: text });
  expect(await lint(world.cwd, '.')).toMatchObject({
    code: Number(level === 'error'),
    problems: [{ file, line, level, fix: expect.stringContaining(fix) }],
  });
});

test('namesakes are one error, and a repository is checked below .planwerk', async ({ world }) => {
  world.write(
    { [A]: page(), 'review_patterns/b.md': page(), 'patterns/c.md': page(), 'checklist.md': 'x' },
    world.dir('r/.planwerk'),
  );
  expect((await lint(world.dir('r'), '.')).problems.map(({ file }) => file)).toEqual([
    '.planwerk/patterns/c.md',
    '.planwerk/review_patterns/b.md',
  ]);
});

test('a linked memory page is an error, and a path through a file does not exist', async ({ world }) => {
  world.write({ 'memory/a.md': MEMORY });
  symlinkSync('a.md', join(world.cwd, 'memory/b.md'));
  expect((await lint(world.cwd, '.')).problems).toMatchObject([{ file: 'memory/b.md', level: 'error' }]);
  await expect(lint(world.cwd, 'memory/a.md/x')).rejects.toThrow('does not exist');
});

test('the built-in catalog has no errors or warnings', { timeout: 120_000 }, async () => {
  const { patterns, problems } = await lint(join(import.meta.dirname, '../../src/knowledge'), 'catalog');
  expect(problems).toEqual([]);
  expect(patterns).toBeGreaterThanOrEqual(75);
});

test.skipIf(!hasData)('patterns that a team really wrote are clean', async () => {
  expect(await lint(DATA, 'review-patterns')).toMatchObject({ patterns: 104, problems: [] });
});
