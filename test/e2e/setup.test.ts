import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { parseConfig } from '../../src/settings/config-parse.ts';
import { cli, createShop } from '../commands/planning.ts';
import { test } from '../support/world.ts';

const CONFIG = '.planwerk/config.yaml';
const WORKFLOW = '.github/workflows/planwerk-review.yml';

test('init writes a working start, and overwrites nothing', async ({ world, github }) => {
  const cwd = await world.checkout(createShop(github));
  const read = (path) => readFileSync(join(cwd, path), 'utf8');
  expect((await world.run(['init'], { cwd: join(cwd, 'src') })).stdout.match(/^Created \.\.\//gm)).toHaveLength(3);
  expect(read(WORKFLOW)).toBe(readFileSync('docs/workflows/review.yml', 'utf8'));
  expect((await cli(world, ['patterns', 'lint'], { cwd })).stdout).toBe('1 pattern read: 0 errors, 0 warnings.\n');
  // A key that is set would beat the workflow's variables.
  expect(parseConfig(Buffer.from(read(CONFIG)), CONFIG).values.size).toBe(0);
  const uncommented = read(CONFIG).replace(/^ {2}# (?=[a-z-]+:| {2}-)/gm, '  ');
  expect(parseConfig(Buffer.from(uncommented), CONFIG).values.size).toBe(6);

  world.write({ [CONFIG]: '# mine\n', 'notes.txt': `${'<'.repeat(7)} HEAD\n` }, cwd);
  const again = await world.run(['init'], { cwd });
  expect([again.stdout.match(/^Skipped .*: it exists$/gm).length, read(CONFIG)]).toEqual([3, '# mine\n']);
  const audit = await cli(world, ['audit', '--local', '--force', '--engine', 'rules', '--format', 'json'], { cwd });
  const found = audit.report.findings.filter(({ pattern }) => pattern === 'No conflict markers');
  expect(found.map(({ file }) => file)).toEqual(['notes.txt']);
});

test('init adds no second config, pattern or review workflow, and needs a checkout', async ({ world, github }) => {
  const own = {
    '.planwerk/config.yml': '',
    '.planwerk/review_patterns/sql/raw.md': '# Review Pattern: Raw\n',
    '.github/workflows/ai.yaml': readFileSync('docs/workflows/review.yml', 'utf8'),
  };
  const cwd = await world.checkout(createShop(github, own));
  expect((await world.run(['init'], { cwd })).stdout.match(/(?<=there is ).*/g)).toEqual(Object.keys(own));
  expect(existsSync(join(cwd, WORKFLOW))).toBe(false);
  expect(await world.run(['init'])).toMatchObject({ code: 1, stderr: expect.stringContaining('git init') });
});

test('init takes no file that is never read for its own, and names a base that exists', async ({ world, github }) => {
  const files = {
    '.planwerk/skills/lint/config.yml': '',
    '.github/workflows/disabled/review.yml': readFileSync('docs/workflows/review.yml', 'utf8'),
  };
  const cwd = await world.checkout(github.createRepo('acme/shop', { files, defaultBranch: 'trunk' }));
  const { stdout } = await world.run(['init'], { cwd });
  expect(stdout.match(/^Created /gm)).toHaveLength(3);
  expect(stdout).toContain('review --base origin/trunk`');

  await world.spawn(['git', 'init', '--quiet']).result;
  expect((await world.run(['init'])).stdout).toContain('review --base HEAD`');
});

test('config show gives each value its source, and no secret', async ({ world, github }) => {
  world.write({ [CONFIG]: 'wiki:\n  ref: v2\nreview:\n  patterns: [git+https://hunter2@example.com/a.git]\n' });
  const env = { PLANWERK_WIKI_REF: 'v1', PLANWERK_BRAIN_REVIEW_MODEL: 'opus', PLANWERK_MAX_PATTERNS: '4' };
  const show = (...args) => cli(world, ['config', 'show', '--claude-effort', 'low', ...args], { env });
  const rowsOf = ({ report }) =>
    Object.fromEntries(report.settings.map((row) => [row.key ?? row.flag, [row.value, row.source]]));
  const json = await show('--json');
  expect(rowsOf(json)).toMatchObject({
    'wiki.ref': ['v2', 'config'],
    'wiki.enabled': [false, 'default'],
    'audit.max-patterns': [4, 'env'],
    '--review-model': ['opus', 'env'],
    '--claude-effort': ['low', 'flag'],
    '--finder-model': [null, 'default'],
    '--structure-model': ['sonnet', 'default'],
  });
  expect(rowsOf(await show('--json', 'brain', 'bootstrap'))['--structure-model']).toEqual(['haiku', 'default']);
  const { stdout } = await show();
  expect(stdout).toMatch(/^--review-model +opus +PLANWERK_BRAIN_REVIEW_MODEL$/m);
  for (const secret of ['hunter2', github.user.token, world.env.ANTHROPIC_API_KEY])
    expect(stdout + json.stdout).not.toContain(secret);
  expect((await show('reveiw')).stderr).toContain('"reveiw" is not a command');
});

/** Runs doctor against an API that only lists models, for the world's key. */
async function doctor(world, args, env = {}) {
  const requests = [];
  const server = createServer(({ method, url, headers }, response) => {
    requests.push(`${method} ${url}`);
    response
      .writeHead(headers.authorization === `Bearer ${world.env.ANTHROPIC_API_KEY}` ? 200 : 401, {
        'content-type': 'application/json',
      })
      .end('{"data":[]}');
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close());
  const ANTHROPIC_BASE_URL = `http://127.0.0.1:${server.address().port}`;
  const { code, stdout } = await world.run(['doctor', '--json', ...args], { env: { ANTHROPIC_BASE_URL, ...env } });
  const { checks } = JSON.parse(stdout);
  for (const { status, fix } of checks) expect(Boolean(fix)).toBe(status === 'warn' || status === 'fail');
  const named = (wanted) =>
    checks.filter(({ status, name }) => status === wanted && name !== 'sandbox').map(({ name }) => name);
  return { code, stdout, requests, ok: named('ok'), warn: named('warn'), fail: named('fail') };
}

test('doctor passes a working setup, and only reads', async ({ world, github }) => {
  createShop(github);
  expect(await doctor(world, ['--wiki', 'acme/shop'])).toMatchObject({
    code: 0,
    ok: ['git', 'config', 'token', 'permissions', 'engine', 'wiki', 'knowledge', 'cache'],
    requests: ['GET /v1/models?limit=1'],
  });
  expect(
    github.requests({ kind: 'api', where: ({ method, path }) => method !== 'GET' && path !== '/graphql' }),
  ).toEqual([]);
});

test('doctor only warns of what a review can do without', async ({ world, github }) => {
  github.createRepo('acme/shop', { files: { a: 'a' } });
  const noToken = { GH_TOKEN: undefined, ANTHROPIC_API_KEY: undefined };
  expect(await doctor(world, ['--wiki', 'acme/shop'], noToken)).toMatchObject({
    code: 0,
    warn: ['token', 'engine', 'wiki'],
  });
  const reader = { GH_TOKEN: github.addUser('reader', 'read').token };
  expect(await doctor(world, ['acme/shop'], reader)).toMatchObject({ code: 0, warn: ['permissions'] });
});

test('doctor reports every blocking fault in one run', async ({ world, github }) => {
  createShop(github);
  world.write({ file: '' });
  const env = {
    GH_TOKEN: 'expired-token',
    ANTHROPIC_API_KEY: 'wrong-key',
    PLANWERK_CLAUDE_EFFORT: 'huge',
    PLANWERK_CACHE_DIR: join(world.cwd, 'file/cache'),
  };
  const result = await doctor(world, ['acme/shop'], env);
  expect(result).toMatchObject({ code: 1, fail: ['config', 'token', 'engine', 'cache'] });
  expect(result.stdout).not.toMatch(/expired-token|wrong-key/);

  const program = (name, script) => writeFileSync(join(world.binDir, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  program('git', 'echo git version 2.25.1');
  program('claude', '[ "$1" = --version ] && echo 9.0.0');
  const old = await doctor(world, ['acme/gone'], { ANTHROPIC_API_KEY: undefined });
  expect(old).toMatchObject({
    fail: ['git', 'permissions', 'engine'],
    stdout: expect.stringContaining('is not logged in'),
  });
});
