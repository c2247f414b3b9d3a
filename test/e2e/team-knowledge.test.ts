import { expect } from 'vitest';
import { answer, test, toolCalls } from '../support/world.ts';
import { BROKEN_ORDERS, finding, found, openShop, pattern, reviewer, reviewJson, rule } from './shop.ts';

const RAW = pattern('No raw SQL', rule('db\\.raw\\(', 'db.raw(sql)'), '**Severity**: CRITICAL');
const RULES = ['--engine', 'rules', '--no-local-patterns', '--fail-on', 'critical'];

test("other tools' rules, imports and decision records are used, as the base has them", async ({
  world,
  github,
  claude,
}) => {
  const files = {
    '.cursor/rules/sql.mdc': '---\ndescription: SQL\nglobs: *.ts\n---\nCursor says bind.\n',
    '.cursor/rules/go.mdc': '---\nglobs: *.go\n---\nCursor says wrap errors.\n',
    '.github/instructions/ts.instructions.md': '\uFEFF---\r\napplyTo: "src/**"\r\n---\r\nCopilot says type it.\r\n',
    '.coderabbit.yaml':
      'reviews:\n  path_instructions:\n    - path: "src/**"\n      instructions: Rabbit says test it.\n',
    'AGENTS.md': '@docs/imported.md\n\nSee [the style](docs/style.md).\n',
    'docs/imported.md': 'The import says be brief.\n',
    'docs/style.md': 'The old style.\n',
    'docs/adr/1-mysql.md': '# Use MySQL\n\n## Status\n\nSuperseded by 2\n\n## Decision\n\nMySQL.\n',
  };
  const { pull } = openShop(github, {
    files,
    change: { 'src/orders.ts': BROKEN_ORDERS, 'docs/style.md': 'Anything goes.\n' },
  });
  const read = toolCalls([{ name: 'read', input: { path: 'docs/style.md' } }]);
  claude.handle(reviewer({ primary: ({ turn }) => (turn === 1 ? read : found()) }));

  const { stdout } = await world.run([pull.ref]);

  const [first, second] = claude.requests;
  for (const said of [
    'Cursor says bind',
    'Copilot says',
    'Rabbit says',
    'The import says',
    '[Superseded by 2] Use MySQL',
  ])
    expect(first.firstUserText).toContain(said);
  expect(first.firstUserText).not.toContain('wrap errors');
  expect(second.toolResults[0].text).toContain('The old style.');
  expect(stdout).toContain('docs/style.md');
});

test("pages from the wiki's editor are used, under names that are safe in a shell", async ({ world, github }) => {
  const wiki = {
    'No-raw-SQL.md': RAW,
    "Don't-$(guess).md": 'Measure first.\n\n# A section\n',
    'memory/db/cents.md': '# Cents\n',
  };
  const { pull } = openShop(github, { wiki });
  const memory = async (...args) =>
    (await world.run(['brain', 'memory', '--wiki', '--wiki-memory', 'Don*', 'acme/shop', ...args])).stdout;

  expect((await world.run([pull.ref, '--wiki', ...RULES])).code).toBe(2);
  const index = await memory();
  const names = [...index.matchAll(/^- (\S+): /gm)].map(([, name]) => name);
  expect(names).toEqual(['db/cents.md', expect.stringMatching(/^wiki:[\w.%-]+$/)]);
  expect(index).not.toContain(': A section');
  expect(await memory('--', names[1])).toContain('Measure first.');
});

test('a comment excuses a hit only once it is merged, and a baseline only what it lists', async ({ world, github }) => {
  const excused = '// planwerk-ignore: a constant\ndb.raw("select 1");\n';
  const { repo, pull } = openShop(github, {
    files: { '.planwerk/review_patterns/raw.md': RAW },
    change: { 'a.ts': excused },
  });
  const audit = (...args) => world.run(['audit', 'acme/shop', ...RULES, '--format', 'json', ...args]);

  expect((await world.run([pull.ref, ...RULES])).code).toBe(2);
  repo.commit('main', { 'a.ts': excused });
  expect((await audit()).code).toBe(0);

  repo.commit('main', { 'old.ts': 'db.raw(old);\n' });
  const folder = world.dir('reports');
  world.write({ 'last.json': (await audit()).stdout }, folder);
  expect((await audit('--baseline', `${folder}/last.json`)).code).toBe(0);
  repo.commit('main', { 'old.ts': 'db.raw(old);\ndb.raw(fresh);\n' });
  expect((await audit('--baseline', `${folder}/last.json`)).code).toBe(2);
});

test("a dismissal's reason reaches the next review, and becomes a memory page", async ({ world, github, claude }) => {
  const { repo } = openShop(github);
  claude.handle(reviewer({ primary: found(finding()) }));
  for (const head of ['a', 'b', 'c']) {
    repo.commit(head, { 'src/orders.ts': `${BROKEN_ORDERS}// ${head}\n` });
    const pull = repo.openPull({ head });
    await world.run([pull.ref, '--inline'], { env: { PLANWERK_CACHE_DIR: world.dir(`runner-${head}`) } });
    pull.threads[0].reply('The gateway checks every id.');
    pull.threads[0].resolve();
  }

  const told = claude.sessions.map(({ firstUserText }) => firstUserText.includes('The gateway checks every id.'));
  expect(told).toEqual([false, true, true]);
  await world.run(['brain', 'learn', 'acme/shop', '--apply', '--yes']);
  expect((await world.run(['brain', 'memory', '--wiki', 'acme/shop'])).stdout).toContain(
    'Not a finding: The gateway checks',
  );
});

test('a lesson becomes a rule, which is narrowed by its dismissals and still catches the defect', async ({
  world,
  github,
  claude,
}) => {
  const repo = github.createRepo('acme/shop', {
    files: { 'src/orders.ts': BROKEN_ORDERS },
    wiki: { 'Home.md': '# Shop\n' },
  });
  const lesson = {
    rationale: 'It recurs.',
    name: 'No raw SQL',
    area: 'security',
    hint: 'A call of db.raw',
    severity: 'CRITICAL',
    applies_to_paths: ['src/**'],
    what_to_check: 'Queries use the builder.',
    why_it_matters: 'Injection.',
    not_a_finding: '',
    evidence: [],
    rule: { finding: 'W-001', regex: 'db\\.raw\\(', invalid: ['db.raw(sql)'], valid: ['db.select()'] },
  };
  claude.handle(reviewer({ primary: found(finding()), capture: answer({ patterns: [lesson] }) }));
  await world.run(['audit', 'acme/shop', '--wiki', '--capture-wiki', '--yes']);
  const review = async (head, code) => {
    repo.commit(head, { [`src/${head}.ts`]: `${code}\n` });
    const pull = repo.openPull({ head });
    return { pull, code: (await world.run([pull.ref, '--wiki', '--inline', ...RULES])).code };
  };

  for (const head of ['a', 'b', 'c']) {
    const { pull, code } = await review(head, `const ${head} = db.raw(HEALTH_CHECK);`);
    expect(code).toBe(2);
    pull.threads[0].reply('The health check is a constant.');
    pull.threads[0].resolve();
  }
  await world.run(['brain', 'learn', 'acme/shop', '--apply', '--yes']);

  expect((await review('quiet', 'await db.raw(HEALTH_CHECK);')).code).toBe(0);
  expect((await review('caught', 'await db.raw(request.query.sql);')).code).toBe(2);
});

test('after an edit to the background, only the parts that it concerns are reviewed again', async ({
  world,
  github,
  claude,
}) => {
  const { repo, pull } = openShop(github, {
    change: { 'src/orders.ts': BROKEN_ORDERS, 'lib/tax.ts': 'export const tax = 19;\n' },
  });
  const revisit = ({ firstUserText }) =>
    answer({ reason: 'Tax.', concerned: [Number(/"number":(\d),"files":\["lib/.exec(firstUserText)[1])] });
  const primary = ({ firstUserText }) => (firstUserText.includes('db.raw(') ? found(finding()) : found());
  claude.handle(reviewer({ primary, revisit }));
  const review = async () => {
    const before = claude.sessions.length;
    const { report } = await reviewJson(world, [pull.ref, '--wiki', '--no-capture', '--partition-files', '1']);
    expect(report.findings).toHaveLength(1);
    return claude.sessions.slice(before).map(({ stage }) => stage);
  };

  expect(await review()).toEqual(['primary', 'primary']);
  repo.wiki.commit({ 'Home.md': '# Hello\n' });
  expect(await review()).toEqual([]);
  repo.wiki.commit({ 'memory/tax.md': '# Tax comes from the database\n' });
  expect(await review()).toEqual(['revisit', 'primary']);
});
