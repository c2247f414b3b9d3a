import { expect, vi } from 'vitest';
import { proposeReportSchema } from '../../src/commands/propose/schema.ts';
import { found } from '../e2e/shop.ts';
import { test, toolCalls } from '../support/world.ts';
import { cli, createShop, proposal, proposed } from './planning.ts';

const JSON_RUN = ['propose', 'acme/shop', '--format', 'json'];
const CREATE = ['propose', 'acme/shop', '--create-issues'];
const POST = { method: 'POST', path: '/issues' };
const titles = (repo) => [...repo.issues.values()].map(({ title }) => title);

test('gives the session the repository and its knowledge, and prints proposals by priority', async ({
  world,
  github,
  claude,
}) => {
  createShop(github, { 'GLOSSARY.md': '**Basket**: unpaid items\n', 'AGENTS.md': 'Use no ORM.\n' });
  claude.queue(
    toolCalls([{ name: 'read_memory', input: { name: 'cents' } }]),
    proposed(
      proposal({ title: 'Tell @ann <b>', priority: 'LOW' }),
      proposal(),
      proposal({ title: 'add tax to totals.' }),
    ),
  );
  const { code, stdout } = await world.run(['propose', 'acme/shop', '--wiki']);

  expect(code).toBe(0);
  for (const text of [
    '**Basket**',
    'Use no ORM.',
    'Money is in cents',
    'Queries go through',
    'src/routes.ts',
    '# Shop',
  ])
    expect(claude.requests[0].firstUserText).toContain(text);
  expect(claude.requests[1].toolResults[0].text).toContain('Floats drifted.');
  expect(stdout.match(/^#{1,3} .*/gm)).toEqual([
    '# Feature Proposals: acme/shop',
    '## High Priority (1)',
    '### H-001: Add tax to totals',
    '## Low Priority (1)',
    '### L-001: Tell @&#8203;ann &lt;b>',
  ]);
  expect(stdout).toContain('- `src/orders.ts`\n- `src/tax.ts` (new)');
});

test('checks the cited paths', async ({ world, github, claude }) => {
  createShop(github);
  const affected_areas = [
    { path: './src/', is_new: false },
    { path: 'lib/orders.ts', is_new: false },
    { path: 'src/routes.ts', is_new: true },
    { path: '../x', is_new: true },
  ];
  claude.queue(proposed(proposal({ affected_areas, motivation: 'See `src/orders.ts:99`.' })));
  const { report } = await cli(world, JSON_RUN);

  expect(proposeReportSchema.parse(report)).toEqual(report);
  expect(report.proposals[0]).toMatchObject({
    affected_areas: ['src', 'src/routes.ts'],
    new_areas: [],
    path_problems: [
      '`lib/orders.ts` does not exist; the nearest is `src/orders.ts`.',
      '`src/routes.ts` is called new, but exists.',
      '`../x` is outside the repository.',
      '`src/orders.ts` has no line 99.',
    ],
  });
});

test('shows the rejected ideas, and leaves one out that comes back', async ({ world, github, claude }) => {
  createShop(github, {
    '.planwerk/out-of-scope/tax.md': '\ufeff# Add tax to totals\r\n\r\nThe till does it.\r\n',
    '.planwerk/out-of-scope/dark-mode.md': 'Nobody asked.\n',
    '.planwerk/out-of-scope/huge.md': 'x'.repeat(70_000),
  });
  claude.queue(proposed(proposal(), proposal({ title: 'Dark mode' }), proposal({ title: 'Page the orders' })));
  const { report, stderr } = await cli(world, JSON_RUN);

  expect(claude.requests[0].firstUserText).toContain('The till does it.');
  expect(stderr).toContain('huge.md: skipped');
  expect(report.proposals.map(({ id, title }) => [id, title])).toEqual([['H-001', 'Page the orders']]);
  expect(report.notices[0]).toBe('Left out "Add tax to totals", which `.planwerk/out-of-scope/tax.md` rejects.');
});

test('drops from a cache hit what has become an issue, but not for a pull request', async ({
  world,
  github,
  claude,
}) => {
  const repo = createShop(github);
  claude.queue(proposed(proposal(), proposal({ title: 'Page the orders' })));
  await cli(world, JSON_RUN);
  const issue = repo.openIssue({ title: 'add  TAX to totals!' });
  issue.close();
  for (let count = 0; count < 100; count++) repo.openIssue({ title: `Other ${count}` });
  repo.commit('paging', { 'a.txt': 'a\n' });
  repo.openPull({ head: 'paging', title: 'Page the orders' });

  const { report } = await cli(world, JSON_RUN);
  expect(report.cached).toBe(true);
  expect(report.proposals.map(({ id }) => id)).toEqual(['H-002']);
  expect(report.existing_issues).toEqual([{ id: 'H-001', title: 'Add tax to totals', number: issue.number }]);
  expect((await cli(world, ['propose', 'acme/shop'])).stdout).toContain('Left out 1 proposal titled like');
  expect((await cli(world, [...JSON_RUN, '--no-issue-dedupe'])).report.proposals).toHaveLength(2);
});

test('of a long list of issues, a later run fetches only what changed', async ({ world, github, claude }) => {
  const repo = createShop(github);
  const [renamed, deleted] = ['One', 'Two'].map((title) => repo.openIssue({ title }));
  for (let count = 0; count < 350; count++) repo.openIssue({ title: `Other ${count}` });
  claude.handle(() => proposed(...['One', 'Two', 'Three', 'Four'].map((title) => proposal({ title }))));
  const run = async (...flags) => {
    github.clearLog();
    const { report } = await cli(world, [...JSON_RUN, ...flags]);
    return [github.requests({ path: '/issues' }).length, report.proposals.map(({ title }) => title).join()];
  };

  expect(await run()).toEqual([4, 'Three,Four']);
  renamed.edit({ title: 'Three' });
  repo.openIssue({ title: 'Four' });
  expect(await run()).toEqual([1, 'One']);
  repo.issues.delete(deleted.number);
  expect(await run('--no-cache')).toEqual([4, 'One,Two']);
  expect(await run()).toEqual([1, 'One,Two']);
  await cli(world, ['--clear-cache']);
  expect(await run()).toEqual([4, 'One,Two']);
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 25 * 3_600_000);
  expect(await run().finally(() => vi.restoreAllMocks())).toEqual([4, 'One,Two']);
});

test('a failed issue listing warns, and stops only the opening of issues', async ({ world, github, claude }) => {
  const repo = createShop(github);
  claude.queue(proposed(proposal()));
  github.inject({ method: 'GET', path: '/issues' }, { status: 403, times: Infinity });

  const read = await cli(world, JSON_RUN);
  expect([read.code, read.report.proposals.length]).toEqual([0, 1]);
  expect(read.stderr).toContain('warning: Some items may have an issue already. Could not list the issues');
  expect((await cli(world, [...CREATE, '--yes'])).code).toBe(1);
  expect(titles(repo)).toEqual([]);
});

test('--yes opens what --format issues prints, and a second run opens nothing', async ({ world, github, claude }) => {
  const repo = createShop(github);
  claude.queue(proposed(proposal({ description: `Use ${github.user.token}.` })));
  const { stdout, stderr } = await cli(world, [...CREATE, '--yes', '--format', 'issues']);

  const [issue] = repo.issues.values();
  expect(stdout).toBe(`# ${issue.title}\n\n${issue.body}\n`);
  expect(issue.body).toContain('## Acceptance Criteria\n\n- [ ] A German order');
  expect(issue.body).not.toContain(github.user.token);
  expect(stderr).toContain(`/acme/shop/issues/${issue.number}`);
  expect((await cli(world, [...CREATE, '--yes'])).stderr).toContain('There is no issue to open.');
  expect(repo.issues.size).toBe(1);
});

test.for([
  ['propose', '--yes', 'No issue is opened without --create-issues.'],
  ['audit', '--issue-min-severity=info', 'No issue is opened without --create-issues.'],
  ['audit', '--yes', 'Nothing is written without --create-issues or --capture-wiki.'],
])('%s %s alone warns, and opens nothing', async ([command, flag, warning], { world, github, claude }) => {
  const repo = createShop(github);
  claude.handle(() => (command === 'audit' ? found() : proposed(proposal())));
  const { code, stderr } = await cli(world, [command, 'acme/shop', flag]);

  expect([code, repo.issues.size]).toEqual([0, 0]);
  expect(stderr).toContain(`warning: ${warning}`);
});

test('asks about each issue until told to quit', async ({ world, github, claude }) => {
  const repo = createShop(github);
  claude.queue(proposed(...['One', 'Two', 'Three', 'Four'].map((title) => proposal({ title }))));
  const { stderr } = await cli(world, CREATE, { typed: ['', 'Y', 'q'] });

  expect(titles(repo)).toEqual(['Two']);
  expect(stderr).toContain('[3/4] Three\n\n**Category**');
  expect(stderr).not.toContain('Four');
});

test.for([
  ['applied', { status: 502, after: true }, 1],
  ['lost', { status: 502 }, 2],
])('a write that was %s behind an error ends in one issue', async ([, fault, posts], { world, github, claude }) => {
  const repo = createShop(github);
  claude.queue(proposed(proposal({ title: 'x'.repeat(300) })));
  github.inject(POST, fault);

  expect((await cli(world, [...CREATE, '--yes'])).code).toBe(0);
  expect(repo.issues.size).toBe(1);
  expect(github.requests(POST)).toHaveLength(posts);
});

test('refuses bad input before it calls a model', async ({ world, github, claude }) => {
  createShop(github);
  const empty = github.createRepo('acme/empty', { files: { a: 'a' } });
  empty.deleteBranch('main');
  for (const [args, message, env] of [
    [CREATE, 'there is no terminal. Pass --yes'],
    [[...CREATE, '--yes'], '--create-issues needs a token', { GH_TOKEN: '' }],
    [['propose'], 'Name a repository'],
    [['propose', 'acme/empty'], 'acme/empty is empty'],
    [['gap-analysis', 'acme/empty'], 'acme/empty is empty'],
    [['propose', 'acme/absent'], "Check its name and the token's access"],
    [['propose', 'acme/shop', '--engine', 'rules'], 'needs a model'],
    [['propose', 'acme/shop', '--format', 'sarif'], 'one of markdown, json, issues'],
  ]) {
    expect(await cli(world, args, { env })).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  }
  expect(claude.requests).toEqual([]);
});

test('--local reads uncommitted work and the config file', async ({ world, github, claude }) => {
  const cwd = await world.checkout(createShop(github));
  world.write({ 'src/tax.ts': '\n', '.planwerk/config.yaml': 'propose:\n  format: json\n' }, cwd);
  claude.queue(proposed(proposal()));
  const { report } = await cli(world, ['propose', '--local', '--force'], { cwd });

  expect(report.repo).toBe('acme/shop');
  expect(report.proposals[0].path_problems).toEqual(['`src/tax.ts` is called new, but exists.']);
});

test('a missing repository is one message, with no word on its wiki', async ({ world }) => {
  const { code, stderr } = await world.run(['propose', '--wiki', 'acme/none']);

  expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: The repository acme\/none was not found.*\n$/)]);
});
