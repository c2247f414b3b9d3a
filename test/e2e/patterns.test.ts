import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { answer, git, test } from '../support/world.ts';
import { BROKEN_ORDERS, FILES, finding, found, openShop, pattern, reviewer, reviewJson, rule } from './shop.ts';

const RAW = pattern('No raw SQL', rule('db\\.raw\\(', 'db.raw(x)'));

test('list and show give tiers, overrides and reasons', async ({ world, github }) => {
  const { repo } = openShop(github, {
    wiki: { 'review_patterns/raw.md': pattern('no raw sql') },
    files: {
      'deploy.sh': 'true\n',
      '.planwerk/config.yaml': 'review:\n  patterns: [extra]\n',
      'extra/broken.md': pattern('Broken', rule('(', 'x')),
      '.planwerk/review_patterns/raw.md': RAW,
      '.planwerk/review_patterns/go.md': pattern('For Go', 'x', '**Applies-When**: go'),
      '.planwerk/review_patterns/sh.md': pattern('For shell', 'x', '**Applies-When**: shell'),
    },
  });
  const cwd = await world.checkout(repo);

  const listed = await world.run(['patterns', 'list', '--wiki', '--no-local-patterns', '--json'], { cwd });
  expect(JSON.parse(listed.stdout).patterns).toMatchObject([
    { name: 'No raw SQL', tier: 'repository', applies: 'yes', rule: 'working', overrides: [{ tier: 'wiki' }] },
    { name: 'For Go', applies: 'no', reason: 'needs go, which is not detected', rule: 'none' },
    { name: 'For shell', applies: 'on-change' },
    { name: 'Broken', tier: 'source', rule: 'broken' },
  ]);

  const shown = await world.run(['patterns', 'show', 'raw', 'acme/shop', '--wiki']);
  expect(shown).toMatchObject({ stdout: RAW, stderr: expect.stringContaining('overrides acme/shop.wiki') });
  const vague = await world.run(['patterns', 'show', 'for', '--no-local-patterns'], { cwd });
  expect(vague).toMatchObject({ code: 1, stderr: expect.stringContaining('"For Go", "For shell"') });
});

test('new writes a file that lints clean, and never overwrites', async ({ world }) => {
  const run = (...args) => world.run(['patterns', ...args]);
  const file = '.planwerk/review_patterns/no-raw-sql.md';
  expect((await run('new', 'No', 'raw SQL!')).stdout).toBe(`${file}\n`);
  expect(await run('lint')).toMatchObject({ code: 0, stdout: '1 pattern read: 0 errors, 0 warnings.\n' });

  world.write({ [file]: 'Mine\n' });
  expect(await run('new', 'No raw SQL')).toMatchObject({ code: 1, stderr: expect.stringContaining('exists') });
  expect(readFileSync(join(world.cwd, file), 'utf8')).toBe('Mine\n');
  expect(await run('lint')).toMatchObject({ code: 1, stdout: expect.stringContaining(`${file}:1: error: `) });
});

test('backtest takes a name or a file, and says when the clone is shallow', async ({ world, github }) => {
  const { repo } = openShop(github, { files: { '.planwerk/review_patterns/raw.md': RAW } });
  repo.commit('main', { 'src/orders.ts': BROKEN_ORDERS }, { message: 'Go faster' });
  const fix = repo.commit('main', FILES);
  const named = await world.run(['patterns', 'backtest', 'No raw SQL', 'acme/shop']);
  expect(named.stdout).toContain(`Go faster\n  src/orders.ts:4 (changed in ${fix.slice(0, 7)})`);
  expect(named.stdout).toContain('flagged 1 of 3 commits (33.3%). Changed later: 1 of 1 flagged line.\n');

  await git(world.cwd, 'clone', '--depth=2', `file://${repo.dir}`, '.');
  const shallow = await world.run(['patterns', 'backtest', '.planwerk/review_patterns/raw.md', '--json']);
  expect(JSON.parse(shallow.stdout)).toMatchObject({ commits: 1, hits: [], shallow: true });
});

test('a captured rule, once on the wiki, finds the same bug with no model', async ({ world, github, claude }) => {
  const { repo, pull } = openShop(github, {
    files: { 'src/orders.ts': BROKEN_ORDERS },
    change: { 'src/users.ts': 'export const user = (id) =>\n  db\n    .raw(`SELECT ` + id);\n// db.raw(a + b)\n' },
    wiki: { 'Home.md': '# Home\n' },
  });
  const draft = (name, check, more) => ({
    ...{ rationale: 'It recurs.', name, area: 'security', hint: name, severity: 'CRITICAL', applies_to_paths: [] },
    ...{ what_to_check: check, why_it_matters: '', not_a_finding: '', ...more },
  });
  const capture = (request) => {
    const id = /"id":"([^"]+)"/.exec(request.firstUserText)[1];
    const examples = { finding: id, invalid: ['db.raw(a + b)'], valid: ['db.raw("SELECT 1")'] };
    return answer({
      patterns: [
        draft('Joined raw SQL', 'Bind every value.', {
          evidence: [
            { path: 'src/orders.ts', symbol: 'findOrder' },
            { path: 'src/routes.ts', symbol: 'invented' },
            { path: 'no.ts' },
          ],
          rule: { ...examples, language: 'typescript', ast_grep: "rule: {pattern: 'db.raw($A + $B)'}" },
        }),
        draft('Tenant filter', 'Each query names its customer.', { rule: { ...examples, regex: 'raw\\(a ' } }),
      ],
    });
  };
  claude.handle(reviewer({ primary: found(finding()), capture }));
  const at = repo.sha('main').slice(0, 12);

  const audit = await world.run(['audit', 'acme/shop', '--wiki']);
  expect(audit.stdout).toContain("Left out, because it does not match the finding's own code");
  const shown = await world.run(['brain', 'proposals', 'show', '--all']);
  for (const { stdout } of [audit, shown]) expect(stdout).toContain('It would have flagged 1 of 1 commit (100%).');

  await world.run(['brain', 'proposals', 'push', '--all', '--yes']);
  const page = repo.wiki.read('review_patterns/joined-raw-sql.md', 'master');
  expect(page).toContain(`**Evidence**: \`src/orders.ts#findOrder\` @ ${at}, \`src/routes.ts\` @ ${at}\n`);
  expect(page).not.toContain('flagged');
  expect(repo.wiki.read('review_patterns/tenant-filter.md', 'master')).not.toContain('planwerk-rule');
  expect((await world.run(['patterns', 'lint', await world.checkout(repo.wiki)])).stdout).toContain(
    '0 errors, 0 warnings',
  );

  const wikiHead = repo.wiki.sha('master');
  repo.commit('main', { 'later.txt': 'x\n' });
  await world.run(['audit', 'acme/shop', '--wiki', '--capture-wiki', '--yes']);
  expect(repo.wiki.sha('master')).toBe(wikiHead);

  const asked = claude.requests.length;
  const { report } = await reviewJson(world, [pull.ref, '--wiki', '--engine', 'rules', '--no-local-patterns']);
  expect(report.findings).toMatchObject([{ pattern: 'Joined raw SQL', file: 'src/users.ts', line: 2 }]);
  expect(claude.requests).toHaveLength(asked);
});

test('backtest does not tell anyone to edit the built-in catalog', async ({ world, github }) => {
  github.createRepo('acme/shop', { files: { 'a.go': 'package a\n' } });
  const { code, stderr } = await world.run(['patterns', 'backtest', 'go-typed-nil', 'acme/shop']);
  expect(code).toBe(1);
  expect(stderr).toContain('Add a planwerk-rule block to a pattern of your own with that name');
});
