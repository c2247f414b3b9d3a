// The example workflows' own steps, against the fake GitHub.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect } from 'vitest';
import { BROKEN_ORDERS, FILES, finding, found, openShop, reviewer } from '../e2e/shop.ts';
import { mapper, merge } from '../feature-wiki/support.ts';
import { installApp } from '../support/app.ts';
import { eventOf } from '../support/mention.ts';
import { answer, httpError, stall, test } from '../support/world.ts';
import { Actions, load } from './runner.ts';

const jobsOf = (name) => load(`docs/workflows/${name}.yml`).jobs;

test("branches are reviewed on a push, and a fork's pull request only on request", async ({
  world,
  github,
  claude,
}) => {
  const { repo, pull } = openShop(github, { files: { '.planwerk/config.yaml': 'wiki:\n  enabled: true\n' } });
  const fork = repo.fork('outsider');
  fork.commit('patch', { 'src/orders.ts': BROKEN_ORDERS, '.planwerk/config.yaml': 'wiki:\n  enabled: false\n' });
  const outside = repo.openPull({ head: 'patch', headRepo: fork });
  claude.handle(reviewer({ primary: found(finding()) }));
  const actions = new Actions(world, repo);
  const [{ review }, { review: onLabel }] = ['review', 'review-forks'].map(jobsOf);
  const fromFork = { pull: outside, fork: 'outsider/shop' };
  const labelled = (name) => ({ ...fromFork, event: 'pull_request_target', payload: { label: { name } } });

  expect(await actions.job(review, fromFork)).toEqual({ skipped: true });
  expect(await actions.job(review, { pull, actor: 'dependabot[bot]' })).toEqual({ skipped: true });
  expect(await actions.job(onLabel, labelled('bug'))).toEqual({ skipped: true });
  const runs = [
    await actions.job(review, { pull }),
    await actions.job(review, { inputs: { pr: `${outside.number}` } }),
    await actions.job(onLabel, labelled('planwerk-review')),
  ];

  for (const run of runs) {
    expect(run).toMatchObject({ ok: true, summary: expect.stringContaining('Wiki: acme/shop') });
    expect(readFileSync(join(run.machine, 'workspace/src/orders.ts'), 'utf8')).toBe(FILES['src/orders.ts']);
  }
  expect([pull.threads.length, outside.threads.length]).toEqual([1, 1]);
});

test('the audit summary shows each repository as what it is', { timeout: 120_000 }, async ({
  world,
  github,
  claude,
}) => {
  const hub = github.createRepo('acme/hub', { files: { 'README.md': 'Hub\n' } });
  github.createRepo('acme/shop', { files: { ...FILES, 'src/orders.ts': BROKEN_ORDERS } });
  github.createRepo('acme/clean', { files: { 'a.ts': 'fine();\n' } });
  github.createRepo('acme/part', { files: { 'a.ts': 'fine();\n', 'long.ts': `${'x'.repeat(50_000)}\n` } });
  const title = 'Bad | <img src=x> [link](https://example.com) **id**';
  const severe = found(finding({ severity: 'CRITICAL', title }));
  claude.handle(reviewer({ primary: ({ raw }) => (raw.includes('db.raw') ? severe : found()) }));
  const actions = new Actions(world, hub);
  const { audit, summary } = jobsOf('audit');
  const summarise = (list) => actions.job(summary, { vars: { AUDIT_REPOSITORIES: list } });

  const results = [];
  for (const name of ['clean', 'shop', 'part', 'gone']) results.push(await actions.job(audit, { matrix: { name } }));
  const paid = claude.requests.length;
  await actions.job(audit, { matrix: { name: 'shop' } });
  const run = await summarise('["clean", "shop", "part", "gone", "lost"]');

  expect(results.map(({ ok }) => ok)).toEqual([true, true, true, false]);
  expect(claude.requests).toHaveLength(paid);
  const html = new MarkdownIt({ html: true }).render(run.summary);
  const rows = html.split('<tr>').map((row) => [...row.matchAll(/<td>(.*)<\/td>/g)].map(([, cell]) => cell));
  expect(rows.slice(2)).toEqual([
    ['gone', 'FAILED', '?', '?', '?', '?', expect.stringContaining('acme/gone')],
    ['lost', 'MISSING', '?', '?', '?', '?', expect.stringContaining('before the audit began')],
    ['shop', 'ACTION-REQUIRED', '0', '1', '0', '0', ''],
    ['part', 'INCOMPLETE', '0', '0', '0', '0', expect.stringContaining('files unread: 1')],
    ['clean', 'HEALTHY', '0', '0', '0', '0', ''],
    ['<strong>Total</strong>', '', '0', '1', '0', '0', ''],
  ]);
  expect(html).toContain('<h1>Audit: 2 of 5 read in full</h1>');
  expect(html).toContain('Bad | &lt;img src=x&gt; [link](https://example.com) **id** (src/orders.ts:4)');
  expect(run).toMatchObject({ ok: false, errors: [expect.stringContaining('in full: gone, lost, part.')] });
  expect((await summarise('["clean", "shop"]')).ok).toBe(true);
  expect((await summarise('clean, shop')).errors).toEqual([expect.stringContaining('must be a JSON list')]);
});

test('ship signs in as the App', async ({ world, github }) => {
  const repo = github.createRepo('acme/shop', { files: FILES });
  const meta = repo.openIssue({ title: 'Meta' });
  const done = repo.openIssue({ title: 'Done' });
  meta.addSubIssue(done);
  done.close();
  const { PLANWERK_APP_ID: APP_CLIENT_ID, PLANWERK_APP_PRIVATE_KEY: APP_PRIVATE_KEY } = installApp(github);
  const secrets = { APP_PRIVATE_KEY, ANTHROPIC_API_KEY: world.claude.apiKey };
  const given = { inputs: { issue: `${meta.number}` }, vars: { APP_CLIENT_ID }, secrets, tools: { sudo: 'true' } };

  const { ok, log } = await new Actions(world, repo).job(jobsOf('ship').ship, given);

  expect(ok, log).toBe(true);
  expect(meta.comments.map(({ author }) => author.login)).toEqual(['helper[bot]']);
});

test("a mention is answered with the job's own token", async ({ world, github, claude }) => {
  const { repo, pull } = openShop(github);
  const { GITHUB_EVENT_NAME: event, GITHUB_EVENT_PATH } = eventOf(world, pull.comment('@planwerk')).env;
  const payload = { ...JSON.parse(readFileSync(GITHUB_EVENT_PATH, 'utf8')), sender: { type: 'User' } };
  payload.repository.default_branch = 'main';
  claude.queue(answer({ answer: 'Yes?' }));

  const { ok, log } = await new Actions(world, repo).job(jobsOf('respond').respond, {
    event,
    payload,
    tools: { sudo: 'true' },
  });

  expect(ok, log).toBe(true);
  expect(pull.comments.at(-1)).toMatchObject({
    body: expect.stringMatching(/^Yes/),
    author: { login: 'github-actions[bot]' },
  });
});

function featureWiki(world) {
  const repo = world.github.createRepo('acme/shop', { files: FILES });
  const actions = new Actions(world, repo);
  const run = (onStart) =>
    actions.job(jobsOf('feature-wiki').update, { vars: { FEATURE_WIKI_SINCE: '2020-01-01' }, onStart });
  const ledger = () => repo.files('feature-wiki').filter((path) => path.startsWith('.ledger/'));
  return { repo, run, ledger };
}

const ledgerOf = (...numbers) => numbers.map((number) => `.ledger/acme/shop/${number}.json`);

test('the feature wiki loses no merge to a run that fails or is killed', async ({ world, claude }) => {
  const { repo, run, ledger } = featureWiki(world);
  for (const name of ['One', 'Two', 'Three']) merge(repo, `Export ${name}`, { [`${name}.ts`]: 'x\n' });
  const failAt = (name, fault) =>
    claude.handle((request) => (request.firstUserText.includes(`Export ${name}`) ? fault() : mapper()(request)));

  failAt('Two', () => httpError(400));
  expect((await run()).ok).toBe(false);
  expect(ledger()).toEqual(ledgerOf(1));

  let job: { running };
  failAt('Three', () => job.running.killGroup() && stall());
  expect((await run((started) => (job = started))).ok).toBe(false);
  expect(ledger()).toEqual(ledgerOf(1, 2));

  claude.handle(mapper());
  expect((await run()).ok).toBe(true);
  expect(ledger()).toEqual(ledgerOf(1, 2, 3));
  expect(claude.sessions).toHaveLength(5);
  expect(repo.read('features/invoice-export.md', 'feature-wiki').match(/\[acme\/shop#\d\]/g)).toHaveLength(3);
  expect(repo.files('feature-wiki').filter((path) => !/^(\.ledger|features|digests)\//.test(path))).toEqual([
    'index.md',
  ]);
});

test('nor to an edit or another run that pushes first', { timeout: 120_000 }, async ({ world, claude }) => {
  const { repo, run, ledger } = featureWiki(world);
  const meanwhile = (action) => {
    const pending = [action];
    claude.handle(async (request) => {
      await pending.pop()?.();
      return mapper()(request);
    });
  };
  merge(repo, 'Export One', { 'one.ts': 'x\n' });
  meanwhile(() => {});
  await run();

  merge(repo, 'Export Two', { 'two.ts': 'x\n' });
  meanwhile(() => repo.commit('feature-wiki', { 'README.md': 'By hand\n' }));
  expect((await run()).ok).toBe(true);
  expect([ledger(), repo.read('README.md', 'feature-wiki')]).toEqual([ledgerOf(1, 2), 'By hand\n']);

  merge(repo, 'Export Three', { 'three.ts': 'x\n' });
  meanwhile(() => {
    merge(repo, 'Export Four', { 'four.ts': 'x\n' });
    return run();
  });
  expect((await run()).ok).toBe(false);
  expect(ledger()).toEqual(ledgerOf(1, 2, 3, 4));
  expect(repo.read('features/invoice-export.md', 'feature-wiki').match(/\[acme\/shop#\d\]/g)).toHaveLength(4);
});
