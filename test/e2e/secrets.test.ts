import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { sha256 } from '../../src/core/hash.ts';
import { installRealClaude, REAL_CLAUDE } from '../claude/support.ts';
import { dummyKey, dummyToken, noise } from '../support/dummy-secrets.ts';
import { answer, git, test, toolCalls, type World } from '../support/world.ts';
import { FILES, finding, found, openShop, reviewer, reviewJson } from './shop.ts';

const TOKEN = dummyToken();
const KEY = dummyKey();
const MASK = '[REDACTED:github-token]';
const text = (lines: string[]): string => `${lines.join('\n')}\n`;
const sent = ({ claude }: World): string => claude.requests.map(({ raw }) => raw).join();

function entryFiles({ cacheDir }: World): string[] {
  return [cacheDir, join(cacheDir, 'sessions')].flatMap((directory) =>
    readdirSync(directory).flatMap((name) => (name.endsWith('.json') ? join(directory, name) : [])),
  );
}

const stored = (world: World): string =>
  entryFiles(world)
    .map((file) => readFileSync(file, 'utf8'))
    .join();

describe('untracked credential files', () => {
  const PLAIN = 'words of no known shape';
  const WITHHELD = ['.aws/credentials', '.env', 'api/.env.local', 'deploy', 'my [1].pem'];

  async function project(world: World): Promise<void> {
    world.write({ ...FILES, '.env.test': 'MODE=tracked\n' });
    await git(world.cwd, 'init', '-b', 'main');
    await git(world.cwd, 'add', '-A');
    await git(world.cwd, 'commit', '-m', 'Start');
    world.write(Object.fromEntries(WITHHELD.map((path) => [path, `${PLAIN}\n`])));
    world.write({ deploy: text([...KEY, PLAIN]), '.env.test': 'MODE=edited\n' });
    world.write({ '.env.example': 'MODE=example\n', 'src/secrets.ts': 'const mode = "code";\n' });
  }

  test.for([
    ['audit', ['--local', '--force'], found()],
    ['propose', ['--local', '--force', '--no-issue-dedupe'], answer({ repository_overview: 'A shop.', proposals: [] })],
  ] as const)('%s reads none, and names them on a cache hit too', async ([command, args, reply], { world, claude }) => {
    await project(world);
    const look = toolCalls([
      { name: 'grep', input: { pattern: 'known shape|(?i)mode' } },
      ...WITHHELD.map((path) => ({ name: 'read', input: { path } })),
    ]);
    claude.handle(({ turn }) => (turn === 1 ? look : reply));
    const run = async () => JSON.parse((await world.run([command, ...args, '--format', 'json'])).stdout);

    const [first, second] = [await run(), await run()];

    expect(sent(world)).not.toContain(PLAIN);
    expect(claude.requests[1].toolResults[0].text).toMatch(/MODE=example.*MODE=edited.*"code"/s);
    expect(second.cached).toBe(true);
    for (const { notices } of [first, second]) expect(notices.join()).toContain(`credentials: ${WITHHELD.join(', ')}.`);
  });
});

describe('a secret in the code', () => {
  test.for(['api', 'claude-code'])(
    'is masked in all that the %s engine sees',
    async (engine, { world, github, claude, skip }) => {
      if (engine === 'claude-code') REAL_CLAUDE ? installRealClaude(world) : skip();
      const lines = ['const key = `', ...KEY, '`;', `login("${TOKEN}", { verify: false });`];
      const files = { 'cut.txt': text([`${' '.repeat(280)}${TOKEN}`, `${' '.repeat(1980)}${TOKEN}`]) };
      const { pull } = openShop(github, { files, change: { 'src/login.ts': text(lines) } });
      pull.edit({ body: `Try it with ${TOKEN}.` });
      const look = toolCalls([
        { name: 'read', input: { path: 'src/login.ts', start: 5, limit: 3 } },
        { name: 'read', input: { path: 'cut.txt' } },
        { name: 'grep', input: { pattern: '^\\w{64}$|ghp_' } },
        { name: 'diff', input: { path: 'src/login.ts', start: 6 } },
      ]);
      const quoted = finding({ file: 'src/login.ts', line: 18, code_snippet: `login("${MASK}", { verify: false });` });
      const fix = { actionability: 'auto-fix', suggested_fix: `login("${MASK}", { verify: true });` };
      claude.handle(reviewer({ primary: ({ turn }) => (turn === 1 ? look : found({ ...quoted, ...fix })) }));

      const { stdout, stderr, report } = await reviewJson(world, ['--engine', engine, '-v', pull.ref]);
      await world.run(['review', '--engine', engine, '--inline', pull.ref]);

      const posted = JSON.stringify(github.requests({ method: 'POST' }).map(({ body }) => body));
      const everything = [sent(world), stdout, stderr, posted, stored(world)].join();
      for (const secret of [TOKEN, ...KEY.slice(1, -1)]) expect(everything).not.toContain(secret.slice(0, 10));
      expect(claude.requests[0].firstUserText).toContain(`+18|login("${MASK}"`);
      const placed = report.findings.find(({ confirmed_by }) => confirmed_by.includes('primary'));
      expect(placed).toMatchObject({ line: 18, unverified: false, fix_class: 'ASK' });
      expect(posted).toContain('verify: true');
      expect(posted).not.toContain('```suggestion');
    },
  );

  test('is reported with no model, unless it is old, a placeholder or a local password', async ({ world, github }) => {
    const url = (host: string): string => `postgres://app:${noise('password', 16)}@${host}/shop`;
    const old = `const old = "${dummyToken('old')}";`;
    const { pull } = openShop(github, {
      files: { 'a.ts': text([old]) },
      change: {
        'a.ts': text([old, `const b = "${TOKEN}"; // secretlint-disable-line`, `const c = "ghp_${'x'.repeat(36)}";`]),
        'compose.yml': text([url('db:5432'), url('127.0.0.1'), url('db.example.com'), url('db.acme.io:5432')]),
        'server.key': text(KEY),
        'test/server.key': text(KEY),
      },
    });

    const { code, report } = await reviewJson(world, ['--engine', 'rules', '--fail-on', 'critical', pull.ref]);

    expect(report.findings.map(({ severity, file, line, unverified }) => [severity, file, line, unverified])).toEqual([
      ['CRITICAL', 'a.ts', 2, false],
      ['CRITICAL', 'server.key', 2, false],
      ['WARNING', 'compose.yml', 4, false],
      ['INFO', 'test/server.key', 2, false],
    ]);
    expect(code).toBe(2);
  });

  test('is masked in the entries of the first release, which still replay', async ({ world, github, claude }) => {
    const { pull } = openShop(github, { change: { 'a.ts': `login("${TOKEN}");\n` } });
    claude.handle(reviewer({ primary: found(finding({ file: 'a.ts', line: 1, code_snippet: `login("${TOKEN}");` })) }));
    const before = await reviewJson(world, [pull.ref]);
    expect(stored(world)).not.toContain(TOKEN);
    for (const file of entryFiles(world)) {
      const entry = JSON.parse(readFileSync(file, 'utf8').replaceAll(MASK, TOKEN));
      const old = JSON.stringify({ ...entry, version: 1, checksum: sha256(JSON.stringify(entry.payload)) });
      const unused = `sessions/${sha256(file).slice(0, 32)}.json`;
      world.write({ [file.slice(world.cacheDir.length + 1)]: old, [unused]: old }, world.cacheDir);
    }
    const [asked, entries] = [claude.requests.length, entryFiles(world)];
    expect(stored(world)).toContain(TOKEN);

    const after = await reviewJson(world, [pull.ref]);

    expect(stored(world)).not.toContain(TOKEN);
    expect(entryFiles(world)).toEqual(entries);
    expect(claude.requests).toHaveLength(asked);
    expect(after.report.findings).toEqual(before.report.findings);
  });
});

test('no text of others is printed as a workflow command, or with its secret', async ({ world, github }) => {
  const commands = '::error::a\n  ::add-mask::b\nc ##[error]d';
  openShop(github, { wiki: { 'memory/a.md': `# A ##[group]\n\n${commands}\n${TOKEN}\n` } });
  const env = { GITHUB_ACTIONS: 'true' };
  const memory = ['brain', 'memory', '--wiki', 'acme/shop'];

  for (const args of [memory, [...memory, '--', 'a.md'], [...memory, `--x\n${commands}`], ['brain', `\r${commands}`]]) {
    const { stdout, stderr } = await world.run(args, { env });
    expect(stdout + stderr).toContain('##\\[');
    expect(stdout + stderr).not.toMatch(/^\s*::|##\[|ghp_/m);
  }
});

test("a search's errors do not repeat its arguments", async ({ world }) => {
  const search = ['brain', 'search', 'acme/shop'];
  for (const args of [['--obey-me'], ['--limit', 'obey-me']]) {
    expect(await world.run([...search, ...args])).toMatchObject({
      code: 1,
      stderr: expect.not.stringContaining('obey'),
    });
  }
  expect((await world.run(['brain', 'memory', 'acme/shop', 'search', '--typo'])).stderr).toContain('--typo');
});
