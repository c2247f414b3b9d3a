import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { elaborationSchema } from '../../src/commands/elaborate/schema.ts';
import { refusal, test, toolCalls } from '../support/world.ts';
import { ORIGINAL, openIssue, planned, scored } from './planner.ts';
import { pattern } from './shop.ts';

async function elaborate(world, args, options) {
  const result = await world.run(['elaborate', '--format', 'json', ...args], options);
  if (!result.stdout) throw new Error(`no plan (exit ${result.code}): ${result.stderr}`);
  return { ...result, report: elaborationSchema.strict().parse(JSON.parse(result.stdout)) };
}

test('plans from the issue, its family, the wiki and the code, and writes nothing', async ({
  world,
  github,
  claude,
}) => {
  const files = { '.planwerk/domains.md': '\ufeff# Domains\r\n* Billing\r\n', 'GLOSSARY.md': '**Order**: a purchase' };
  const { repo, issue } = openIssue(github, { files });
  const parent = repo.openIssue({ title: 'Self-service', body: 'The goal.' });
  parent.addSubIssue(issue);
  parent.addSubIssue(repo.openIssue({ title: 'Refund orders' }));
  claude.queue(toolCalls([{ name: 'read', input: { path: 'src/orders.ts' } }]), planned());

  const { code, stdout } = await world.run(['elaborate', '--wiki', issue.url], { env: { GH_TOKEN: undefined } });

  expect(code).toBe(0);
  for (const text of ['cancel an order', 'The goal.', 'Refund orders', '- Billing', 'a purchase', 'cents.md']) {
    expect(claude.requests[0].firstUserText).toContain(text);
  }
  expect(claude.requests[1].toolResults[0].text).toContain('findOrder');
  expect(stdout.match(/^(#+ |\*\*Category).*/gm)).toEqual([
    '# Elaboration: acme/shop#1',
    '**Category**: feature | **Scope**: Small',
    ...['Description', 'Motivation', 'Affected Areas', 'Acceptance Criteria', 'Non-Goals', 'References'].map(
      (name) => `## ${name}`,
    ),
  ]);
  expect(stdout).toContain('- [ ] Cancelling an open order');
  expect(stdout).toMatch(/---\n_Elaborated by planwerk-agent \S+ elaborate with Claude:\S+_\n$/);
  expect(github.requests({ kind: 'api' }).filter(({ method }) => method !== 'GET')).toEqual([]);
});

test('gives the session one chance to correct its paths, and flags the rest', async ({ world, github, claude }) => {
  const { issue } = openIssue(github);
  const affected_areas = [{ path: 'lib/orders.ts', is_new: false, change: 'Edit.' }];
  claude.queue(planned({ affected_areas }), planned({ references: ['`src/gone.ts`', github.user.token] }));

  const { report, stderr, stdout } = await elaborate(world, [issue.ref]);

  expect(claude.requests[1].lastUserText).toContain('`lib/orders.ts` does not exist; the nearest is `src/orders.ts`');
  expect(report.unverified_paths).toEqual([{ path: 'src/gone.ts', problem: 'does not exist' }]);
  expect(report.body).toMatch(/## Unverified Paths[^#]*`src\/gone.ts` does not exist/);
  expect(stderr).toContain('cites 1 path');
  expect(stdout).not.toContain(github.user.token);
});

test('--review refines, shrinks, and reports the gaps that remain', async ({ world, github, claude }) => {
  const { issue } = openIssue(github);
  claude.queue(
    planned({ description: 'word '.repeat(9000) }),
    scored(5, 'No route.'),
    planned(),
    scored(7, 'No audit log.'),
  );

  const { code, report, stderr } = await elaborate(world, [issue.ref, '--review', '--max-review-iterations', '1']);

  expect(code).toBe(0);
  expect(claude.requests[2].lastUserText).toMatch(/No route\..*too long/s);
  expect(report).toMatchObject({ review_score: 7, review_target: 8, unresolved_gaps: ['No audit log.'] });
  expect(report.body).toMatch(/## Unresolved Gaps[^#]*No audit log/);
  expect(stderr).toContain('scored 7 of 10, short of 8');
});

test('a failed review prints the plan, and neither writes nor caches it', async ({ world, github, claude }) => {
  const { issue } = openIssue(github);
  claude.queue(planned(), refusal(), refusal(), planned(), scored(9));
  const failed = await elaborate(world, [issue.ref, '--review', '--update-issue']);
  expect([failed.code, issue.body]).toEqual([1, ORIGINAL]);
  expect(failed.report.review_error).toContain('declined');
  expect((await elaborate(world, [issue.ref, '--review'])).report).toMatchObject({ cached: false, review_score: 9 });
});

test('--update-issue keeps the original once, through a plan that needs comments', async ({
  world,
  github,
  claude,
}) => {
  const { issue } = openIssue(github);
  claude.queue(planned({ description: `${'word '.repeat(15_000)}THE END` }), planned());
  const options = { env: { GH_TOKEN: github.actions.token } };

  const first = await elaborate(world, [issue.ref, '--update-issue'], options);
  expect(first.stderr).toContain('Pass --review to shrink it');
  expect(issue.body).toContain('<!-- planwerk-agent:continued 1/2 -->');
  const second = await elaborate(world, [issue.ref, '--update-issue']);

  expect([first.code, second.code]).toEqual([0, 0]);
  expect(claude.requests[1].firstUserText).toContain('THE END');
  expect(issue.body.split(ORIGINAL)).toHaveLength(2);
  expect(issue.body.match(/^## Description|<details>|_Elaborated by|\*\*Category|THE END/gm)).toEqual([
    ...['**Category', '## Description', '<details>', '**Category', '_Elaborated by'],
  ]);
  expect(issue.comments.map(({ body }) => body)).toEqual([expect.stringMatching(/^_This was part of an earlier/)]);
});

test('--update-issue yields to an edit, and the plan is still printed and cached', async ({
  world,
  github,
  claude,
}) => {
  const { issue } = openIssue(github);
  claude.queue(() => {
    issue.edit({ body: 'Changed my mind.' });
    return planned();
  });
  const { code, stderr } = await elaborate(world, [issue.ref, '--update-issue']);
  expect([code, issue.body]).toEqual([1, 'Changed my mind.']);
  expect(stderr).toContain('was edited during this run');
  issue.edit({ body: ORIGINAL });
  expect((await elaborate(world, [issue.ref])).report.cached).toBe(true);
});

test('--local reads the checkout, and takes a bare number', async ({ world, github, claude }) => {
  const { repo } = openIssue(github);
  const cwd = await world.checkout(repo);
  world.write({ 'src/draft.ts': 'draft\n' }, cwd);
  claude.queue(planned({ references: ['`src/draft.ts`'] }));
  const { report } = await elaborate(world, ['1', '--local', '--force'], { cwd });
  expect(report.unverified_paths).toBeUndefined();
  expect(github.requests({ kind: 'git' })).toEqual([]);
});

test('bad input is refused before anything is spent', { timeout: 120_000 }, async ({ world, github, claude }) => {
  const { repo, issue } = openIssue(github);
  repo.commit('feature', { a: 'a' });
  const empty = github.createRepo('acme/empty').openIssue({});
  const cut = repo.openIssue({ body: '<!-- planwerk-agent:continued 1/2 -->\n_This body continues in a comment._' });
  for (const [args, message, env] of [
    [[], 'Name an issue'],
    [[repo.openPull({ head: 'feature' }).ref], 'is a pull request, and this command needs an issue'],
    [['acme/shop#99'], 'Could not read acme/shop#99: it does not exist'],
    [[empty.ref], 'acme/empty is empty'],
    [[cut.ref], 'part 2 of 2 is missing'],
    [[issue.ref, '--update-issue', '--post-comment'], 'Choose one'],
    [[issue.ref, '--max-review-iterations', '2'], 'Add --review'],
    [[issue.ref, '--post-comment'], '--post-comment needs a token', { GH_TOKEN: undefined }],
  ]) {
    const result = await world.run(['elaborate', ...args], { env });
    expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
  }
  expect(claude.requests).toEqual([]);
});

test('every input of the plan is in its key', { timeout: 300_000 }, async ({ world, github, claude }) => {
  const { repo, issue } = openIssue(github);
  const [twin, parent, sibling] = [{ title: issue.title, body: issue.body }, {}, {}].map((fields) =>
    repo.openIssue(fields),
  );
  const fork = repo.fork('outsider').openIssue({ title: issue.title, body: issue.body, number: issue.number });
  claude.handle((request) => (request.stage === 'plan-review' ? scored(9) : planned()));
  const misses = async (part, ...args) => expect((await elaborate(world, args)).report.cached, part).toBe(false);

  await misses('nothing yet', issue.ref);
  await misses('number', twin.ref);
  await misses('repository', fork.ref);
  for (const flags of [
    '--review',
    '--review --max-review-iterations=1',
    ...['claude', 'finder', 'structure'].flatMap((tier) => [`--${tier}-model=fable`, `--${tier}-effort=medium`]),
    ...['--no-repo-patterns', '--no-local-patterns', '--max-patterns=1', '--wiki', '--no-cache'],
  ]) {
    await misses(flags, issue.ref, ...flags.split(' '));
  }
  world.write({ 'more/a.md': pattern('A') });
  for (const [part, change] of Object.entries({
    'pattern source': () => {},
    'its content': () => world.write({ 'more/a.md': pattern('B') }),
    head: () => repo.commit('main', { a: 'a' }),
    title: () => issue.edit({ title: 'Other' }),
    body: () => issue.edit({ body: 'Other' }),
    parent: () => parent.addSubIssue(issue),
    "parent's body": () => parent.edit({ body: 'Other' }),
    sibling: () => parent.addSubIssue(sibling),
    "sibling's body": () => sibling.edit({ body: 'Other' }),
    "sibling's state": () => sibling.close(),
    'wiki commit': () => repo.wiki.commit({ 'Home.md': 'Other' }),
  })) {
    change();
    await misses(part, issue.ref, '--wiki', '--patterns=more');
  }
});

test('a hit fetches nothing, whatever the format, the write flags or the version', async ({
  world,
  github,
  claude,
}) => {
  const { issue } = openIssue(github);
  claude.queue(planned());
  await world.run(['elaborate', '--wiki', issue.ref]);
  github.clearLog();

  const { report } = await elaborate(world, ['--wiki', issue.ref], { bin: otherRelease(world, '99.0.0') });
  expect(report).toMatchObject({ cached: true, tool_version: '99.0.0' });
  expect(github.requests({ kind: 'api' })).toHaveLength(2);
  for (const flag of ['--post-comment', '--post-comment', '--update-issue']) {
    expect(await elaborate(world, ['--wiki', issue.ref, flag])).toMatchObject({ code: 0, report: { cached: true } });
  }

  expect(issue.comments).toHaveLength(1);
  expect(issue.body).toContain('## Description');
  expect(claude.requests).toHaveLength(1);
  expect(github.requests({ kind: 'git-fetch' })).toEqual([]);
});

function otherRelease(world, version) {
  const root = join(import.meta.dirname, '../..');
  const copy = world.dir('release');
  const filter = (path) => !path.includes('bytecode-');
  for (const folder of ['bin', 'dist']) cpSync(join(root, folder), join(copy, folder), { recursive: true, filter });
  symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, version }));
  // The build writes the version into the bundle.
  const main = join(copy, 'dist/main.cjs');
  writeFileSync(main, readFileSync(main, 'utf8').replace(`"${manifest.version}"`, `"${version}"`));
  return join(copy, 'bin/planwerk-agent.cjs');
}

test('a plan says what it cost, and a hit what it saved', async ({ world, github, claude }) => {
  const { issue } = openIssue(github);
  claude.queue(planned());

  const { report: first } = await elaborate(world, [issue.url]);
  const { report: hit } = await elaborate(world, [issue.url]);

  expect(first.cost.spent_usd).toBeGreaterThan(0);
  expect(hit.cost).toEqual({ spent_usd: 0, saved_usd: first.cost.spent_usd });
  expect((await world.run(['elaborate', issue.url])).stdout).toMatch(/^> Cost: .*reuse saved/m);
});
