import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, vi } from 'vitest';
import { delay, stall, test, toolCalls } from '../support/world.ts';
import { BROKEN_ORDERS, finding, found, openShop, passOf, pattern, reviewer, reviewJson } from './shop.ts';

const entriesIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => join(folder, name));
const allEntries = ({ cacheDir }) => [...entriesIn(cacheDir), ...entriesIn(join(cacheDir, 'sessions'))];

function age(file, days) {
  const entry = JSON.parse(readFileSync(file, 'utf8'));
  writeFileSync(file, JSON.stringify({ ...entry, writtenAt: new Date(Date.now() - days * 86_400_000).toISOString() }));
}

test('a hit costs one API request and two ls-remotes, even with no clones', async ({ world, github, claude }) => {
  const { pull } = openShop(github);
  claude.handle(
    reviewer({ primary: found(finding(), finding({ title: 'Minor', severity: 'INFO', confidence: 'likely' })) }),
  );
  const first = await reviewJson(world, ['--wiki', pull.ref]);
  const paid = claude.requests.length;
  rmSync(join(world.cacheDir, 'clones'), { recursive: true });
  github.clearLog();

  const second = await reviewJson(world, ['--wiki', pull.ref, '--min-severity', 'warning', '--max-findings', '5']);

  const kinds = github.requests().map(({ kind }) => kind);
  expect(kinds.filter((kind) => kind !== 'git-handshake')).toEqual(['api', 'git-ls-remote', 'git-ls-remote']);
  expect(claude.requests).toHaveLength(paid);
  expect(second.report).toMatchObject({ cached: true, findings: [first.report.findings[0]], hidden_findings: 1 });
  expect(second.stderr).toBe('');
});

test('the key holds whatever shapes the analysis, and nothing that only shapes the display', async ({
  world,
  github,
}) => {
  const { repo, pull } = openShop(github);
  world.write({ 'a/p.md': pattern('A'), 'b/p.md': pattern('B') });
  const key = async (...args) => (await reviewJson(world, ['--dry-run', pull.ref, ...args])).report.cache_key;
  const seen = new Set([await key()]);
  const expectNew = async (...args) => {
    const next = await key(...args);
    expect(seen, args.join(' ')).not.toContain(next);
    seen.add(next);
  };

  expect(seen).toContain(
    await key(
      '--min-severity=critical',
      '--min-confidence=likely',
      '--max-findings=1',
      '--fail-on=info',
      '--no-capture',
      '--claude-model=claude-opus-5-6',
    ),
  );
  for (const flag of ['claude', 'finder', 'structure']) {
    await expectNew(`--${flag}-model=haiku`);
    await expectNew(`--${flag}-effort=medium`);
  }
  for (const flag of [
    'thorough',
    'specialists',
    'coverage-map',
    'scope-patterns',
    'diff-exclusions=false',
    'partition-files=5',
    'finder-tools=read',
    'engine=rules',
    'no-repo-patterns',
    'no-local-patterns',
    'max-patterns=3',
    'patterns=a,b',
    'patterns=b,a',
    'wiki',
  ]) {
    await expectNew(`--${flag}`);
  }
  world.write({ 'a/p.md': pattern('A', 'Reworded.') });
  await expectNew('--patterns=a,b');
  repo.wiki.commit({ 'Home.md': 'Edited' });
  await expectNew('--wiki');
  for (const change of [
    () => pull.edit({ title: 'Retitled' }),
    () => pull.edit({ body: 'Reworded' }),
    () => repo.commit('feature', { 'more.ts': '' }),
    () => repo.commit('main', { 'theirs.ts': '' }),
    () => repo.commit('release', { 'r.ts': '' }) && pull.edit({ base: 'release' }),
  ]) {
    change();
    await expectNew();
  }
}, 240_000);

test('--no-cache and --cache-max-age pass over both levels and store the fresh result', async ({
  world,
  github,
  claude,
}) => {
  const { pull } = openShop(github);
  claude.queue(found(), found(finding()), found());
  const verdict = async (...args) => (await reviewJson(world, [pull.ref, ...args])).report.recommendation;

  expect([await verdict(), await verdict('--no-cache'), await verdict()]).toEqual(['MERGE', 'REVIEW', 'REVIEW']);
  for (const file of allEntries(world)) age(file, 31);
  expect([await verdict('--cache-max-age', '0'), await verdict()]).toEqual(['REVIEW', 'MERGE']);
});

test('a damaged entry is a miss, and a cache that cannot be written only a warning', async ({
  world,
  github,
  claude,
}) => {
  const { pull } = openShop(github);
  claude.handle(reviewer({ primary: found(finding()) }));
  await world.run([pull.ref]);

  for (const damage of [(text) => text.slice(0, 99), (text) => text.replace('WARNING', 'INFO')]) {
    for (const file of allEntries(world)) writeFileSync(file, damage(readFileSync(file, 'utf8')));
    const { report, stderr } = await reviewJson(world, [pull.ref]);
    expect(report).toMatchObject({ cached: false, recommendation: 'REVIEW' });
    expect(stderr).toMatch(/^warning: The cache entry \w+ is damaged/);
  }
  rmSync(join(world.cacheDir, 'sessions'), { recursive: true });
  writeFileSync(join(world.cacheDir, 'sessions'), '');
  expect(await world.run([pull.ref, '--no-cache'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Could not write'),
  });
});

test('with nowhere to fetch to, the error names the setting', async ({ world, github }) => {
  const { pull } = openShop(github);
  world.write({ taken: '' });

  const { code, stderr } = await world.run([pull.ref], { env: { PLANWERK_CACHE_DIR: join(world.cwd, 'taken') } });

  expect(code).toBe(1);
  expect(stderr).toMatch(/^error: acme\/shop cannot be fetched into the cache .* Set PLANWERK_CACHE_DIR/);
});

test('stats, list, inspect, prune and clearing', async ({ world, github, claude }) => {
  const { pull } = openShop(github);
  claude.handle(reviewer({ primary: found(finding()) }));
  await world.run([pull.ref]);
  const fromGo = { writtenAt: '2020-01-01T00:00:00Z', command: 'audit', payload: { findings: null } };
  world.write(
    { [`${'0'.repeat(32)}.json`]: JSON.stringify(fromGo), 'brain/a/b/state.json': '{}', 'mine.json': '{}' },
    world.cacheDir,
  );
  const output = async (...args) => (await world.run(args)).stdout;

  expect(await output('cache', 'stats')).toMatch(
    /entries: 1\n.*by command:\n {2}review: 1 .*day: 1\n.*sessions: 2 .*clones: 1 /s,
  );
  expect(await output('cache', 'list')).toMatch(/review .*acme\/shop#1\n$/);
  const [{ key }] = JSON.parse(await output('cache', 'list', '--json'));
  const [head, payload] = (await output('--cache-inspect', key.slice(0, 8))).split('payload:\n');
  expect(head).toMatch(new RegExp(`^key: ${key}\ncommand: review\nwrittenAt: .*\nage: .*\nsize: `));
  expect(JSON.parse(payload).findings).toHaveLength(1);
  expect((await world.run(['cache', 'inspect', '../mine'])).code).toBe(1);
  expect(await output('cache', 'prune', '--dry-run')).toMatch(/^Would remove 0 results, 0 sessions and 0 clones/);
  expect(await output('--clear-cache-scope', 'propose')).toBe('Removed 0 results and 0 sessions of propose.\n');
  expect(await output('cache', 'prune')).toMatch(/^Removed 0 results, 0 sessions and 0 clones/);
  expect(await output('cache', 'clear')).toBe('Removed 1 result and 2 sessions.\n');
  expect(await output('cache', 'prune', '--cache-max-age', '1ms')).toMatch(/and 1 clone /);
  expect(['brain/a/b/state.json', 'mine.json'].map((path) => existsSync(join(world.cacheDir, path)))).toEqual([
    true,
    true,
  ]);
});

describe('sessions', () => {
  const readsCaller = (request) =>
    request.turn === 1 ? toolCalls([{ name: 'read', input: { path: 'src/routes.ts' } }]) : found(finding());

  test('a rebase is free until it changes something that the review read', async ({ world, github, claude }) => {
    const { repo, pull } = openShop(github);
    claude.handle(reviewer({ primary: readsCaller }));
    const afterRebaseOnto = async (files) => {
      repo.commit('main', files);
      repo.commit('feature', { 'src/orders.ts': BROKEN_ORDERS }, { from: 'main', message: 'Reworded' });
      return (await reviewJson(world, ['--wiki', pull.ref])).report;
    };
    await world.run(['--wiki', pull.ref]);

    expect(await afterRebaseOnto({ 'other.ts': 'other\n' })).toMatchObject({
      cached: true,
      commit_sha: pull.headSha,
      findings: [{ line: 4 }],
    });
    expect(claude.sessions.map(passOf)).toEqual(['primary', 'capture']);
    expect((await afterRebaseOnto({ 'src/routes.ts': 'changed\n' })).cached).toBe(false);
  });

  test('a push repeats only its part, and --thorough pays only for its pass', async ({ world, github, claude }) => {
    const { repo, pull } = openShop(github, { change: { 'api/a.ts': 'a\n', 'lib/b.ts': 'b\n', 'web/c.ts': 'c\n' } });
    claude.handle(reviewer());
    const args = [pull.ref, '--partition-files', '1'];
    await world.run(args);
    repo.commit('feature', { 'lib/b.ts': 'b2\n' });

    const { stdout } = await world.run(args);
    await world.run([...args, '--thorough']);

    expect(stdout).toContain('3, of which 2 reused (all but lib/b.ts)');
    expect(claude.requests.slice(3).map(passOf)).toEqual(['primary', 'adversarial', 'adversarial', 'adversarial']);
  });
});

describe('runs that overlap or die', () => {
  test('of two identical runs, one pays and the other waits', async ({ world, github, claude }) => {
    const { pull } = openShop(github);
    claude.queue(delay(3000, found(finding())));

    const runs = await Promise.all([reviewJson(world, [pull.ref]), reviewJson(world, [pull.ref])]);

    expect(runs.map(({ report }) => [report.cached, report.findings.length]).sort()).toEqual([
      [false, 1],
      [true, 1],
    ]);
  });

  test.for([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ])('%s during a hung fetch leaves no process behind', async ([signal, code], { world, github }) => {
    const { repo, pull } = openShop(github);
    const gitProcesses = () =>
      execFileSync('ps', ['-A', '-ww', '-o', 'args='])
        .toString()
        .split('\n')
        .filter((line) => line.includes(repo.url));
    let whileHung = [];
    const running = world.start([pull.ref]);
    const run = () => {
      whileHung = gitProcesses();
      running.kill(signal);
    };
    github.inject({ kind: 'git-fetch' }, { hang: true, run });

    expect(await running.result).toMatchObject({ code, stdout: '', stderr: '' });
    expect(whileHung.length).toBeGreaterThan(1);
    await vi.waitFor(() => expect(gitProcesses()).toEqual([]));
  });

  test('after kill -9 the next run does not wait, and keeps the passes that finished', async ({
    world,
    github,
    claude,
  }) => {
    const { pull } = openShop(github);
    const inFetch = world.start([pull.ref, '--thorough']);
    github.inject({ kind: 'git-fetch' }, { hang: true, run: () => inFetch.killGroup('SIGKILL') });
    await inFetch.result;
    claude.handle(reviewer({ adversarial: stall() }));
    const inSession = world.start([pull.ref, '--thorough']);
    // The session, and the background that it saw.
    await vi.waitFor(() => expect(entriesIn(join(world.cacheDir, 'sessions'))).toHaveLength(2), { timeout: 30_000 });
    inSession.kill('SIGKILL');
    await inSession.result;
    claude.handle(reviewer());

    const { report, stderr } = await reviewJson(world, [pull.ref, '--thorough']);

    expect(inSession.stderr + stderr).not.toContain('Waiting');
    expect(report.passes.slice(0, 2)).toMatchObject([
      { pass: 'primary', reused: 1 },
      { pass: 'adversarial', reused: 0 },
    ]);
  });
});
