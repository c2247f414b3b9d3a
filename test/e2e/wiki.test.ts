import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { git, test } from '../support/world.ts';
import { openShop, pattern, reviewer, reviewJson, WIKI } from './shop.ts';

const memory = (world, args, options) => world.run(['brain', 'memory', 'acme/shop', ...args], options);
const page = (title) => ({ 'memory/cents.md': `# ${title}\n` });
const promptOf = async (world, args, options) => (await world.run(['--print-prompt', ...args], options)).stdout;

describe('opting in', () => {
  test.for([
    ['nothing', [], undefined, undefined, false],
    ['the variable', [], undefined, 'Yes', true],
    ['a variable that is no boolean', [], undefined, 'maybe', false],
    ['the config file over the variable', [], 'false', 'true', false],
    ['the flag over the config file', ['--wiki'], 'false', undefined, true],
    ['--wiki=false over the config file', ['--wiki=false'], 'true', undefined, false],
    ['--no-wiki over a later --wiki', ['--no-wiki', '--wiki'], 'true', 'true', false],
  ])('%s', async ([, args, enabled, PLANWERK_WIKI, on], { world, github }) => {
    openShop(github);
    if (enabled) world.write({ '.planwerk/config.yaml': `wiki:\n  enabled: ${enabled}\n` });

    const { code, stdout, stderr } = await memory(world, args, { env: { PLANWERK_WIKI } });

    const warning =
      PLANWERK_WIKI === 'maybe' ? 'warning: PLANWERK_WIKI has no effect: it must be true or false.\n' : '';
    expect({ code, stderr, on: stdout !== '' }).toEqual({ code: 0, stderr: warning, on });
    expect(github.requests().length > 0).toBe(on);
  });
});

test('--wiki-ref takes a tag, a branch or a short id, and refuses anything else', async ({ world, github }) => {
  const { repo } = openShop(github);
  const tagged = repo.wiki.commit(page('Tagged'));
  repo.wiki.tag('1.10', tagged, { message: 'Annotated' });
  const between = repo.wiki.commit(page('Between'));
  repo.wiki.commit(page('Draft'), { branch: 'draft' });
  repo.wiki.commit(page('Newest'));
  const read = (args, env) => memory(world, ['--wiki', ...args], { env });

  expect((await read(['--wiki-ref', between.slice(0, 7)])).stdout).toContain(
    `@ ${between}, pages: 1\n\n- cents.md: Between`,
  );
  expect((await read([], { PLANWERK_WIKI_REF: 'draft' })).stdout).toContain('Draft');
  expect((await read([])).stdout).toContain('Newest');
  world.write({ '.planwerk/config.yaml': 'wiki:\n  ref: 1.10\n' });
  expect((await read([], { PLANWERK_WIKI_REF: 'draft' })).stdout).toContain(`@ ${tagged},`);
  expect(await read(['--wiki-ref', 'main'])).toMatchObject({
    code: 1,
    stderr: 'error: acme/shop.wiki has no branch, tag or commit "main". It has: draft, master, 1.10.\n',
  });
});

test("a private wiki is read with gh's token, which is stored nowhere", async ({ world, github, claude }) => {
  const { pull } = openShop(github, { private: true });
  github.createRepo('acme/handbook', { private: true, wiki: page('From the handbook') });
  world.write({ gh: `#!/bin/sh\necho ${github.user.token}\n` }, world.binDir);
  chmodSync(join(world.binDir, 'gh'), 0o755);
  world.write({ '.planwerk/config.yaml': 'wiki:\n  enabled: true\n  repo: acme/handbook\n' });
  claude.handle(reviewer());

  const { report } = await reviewJson(world, [pull.ref], { env: { GH_TOKEN: undefined } });

  expect(report.wiki_repo).toBe('acme/handbook.wiki');
  expect(claude.requests[0].firstUserText).toContain('From the handbook');
  const encoded = Buffer.from(`x-access-token:${github.user.token}`).toString('base64');
  expect(() =>
    execFileSync('grep', ['-r', '-e', github.user.token, '-e', encoded, world.cacheDir, world.home]),
  ).toThrow(expect.objectContaining({ status: 1 }));
});

test('a review goes on without a wiki that was never initialised, and says so', async ({ world, github, claude }) => {
  const { pull } = openShop(github, { wiki: undefined });
  claude.handle(reviewer());

  const { code, report, stderr } = await reviewJson(world, ['--wiki', pull.ref]);

  expect({ code, wiki: report.wiki_repo }).toEqual({ code: 0, wiki: undefined });
  expect(stderr).toMatch(/^warning: No wiki was read.*first page/);
  expect(report.notices).toEqual([expect.stringContaining('No wiki was read')]);
});

test('the last copy serves after an outage, and never after access was refused', async ({ world, github }) => {
  const { repo } = openShop(github);
  const failing = async (filter, status) => {
    github.inject(filter, { status, times: Infinity });
    const result = await memory(world, ['--wiki']);
    github.clearFaults();
    return result;
  };
  const fresh = await memory(world, ['--wiki']);
  repo.wiki.commit(page('Newer'));

  for (const kind of ['git', 'git-fetch']) {
    expect(await failing({ kind }, 503)).toMatchObject({
      code: 0,
      stdout: fresh.stdout,
      stderr: expect.stringContaining('last copy'),
    });
  }
  for (const status of [403, 503]) {
    expect(await failing({ kind: 'git' }, status)).toMatchObject({
      code: 0,
      stdout: '',
      stderr: expect.stringContaining('No wiki'),
    });
  }
});

test('a directory is a wiki too, cached only while it is a clean checkout', async ({ world, github, claude }) => {
  const { pull } = openShop(github);
  const wiki = world.dir('wiki');
  world.write(WIKI, wiki);
  claude.handle(reviewer());
  const review = async () => (await reviewJson(world, ['--wiki', '--wiki-repo', wiki, pull.ref])).report;

  expect([(await review()).cached, (await review()).cached]).toEqual([false, false]);
  await git(wiki, 'init');
  await git(wiki, 'add', '-A');
  await git(wiki, 'commit', '-m', 'Start');
  expect((await review()).wiki_commit).toBe(await git(wiki, 'rev-parse', 'HEAD'));
  expect((await review()).cached).toBe(true);
  world.write(page('Uncommitted'), wiki);
  expect((await review()).wiki_commit).toBeUndefined();
  expect(claude.requests.at(-1).firstUserText).toContain('Uncommitted');
});

describe('patterns', () => {
  test('each tier replaces the one before it by name', async ({ world, github }) => {
    const tier = (name) => pattern('Path escapes its directory', `from ${name}`);
    const { pull } = openShop(github, {
      wiki: { 'review_patterns/a.md': tier('wiki') },
      files: { '.planwerk/review_patterns/b.md': tier('repository') },
    });
    world.write({ 'one/c.md': tier('one'), 'two/deep/d.MD': tier('two') });
    const winner = async (...args) => (await promptOf(world, [pull.ref, ...args])).match(/^from \w+|^- Path escapes/gm);

    expect(await winner('--wiki', '--patterns', 'one,two')).toEqual(['from two']);
    expect(await winner('--wiki')).toEqual(['from repository']);
    expect(await winner('--wiki', '--no-repo-patterns')).toEqual(['from wiki']);
    expect(await winner('--no-repo-patterns')).toEqual(['- Path escapes']);
    expect(await winner('--no-repo-patterns', '--no-local-patterns')).toBeNull();
  });

  test('remote sources take a folder and a ref, and are checked again after their time', async ({ world, github }) => {
    const { pull } = openShop(github);
    const rules = github.createRepo('acme/rules', {
      private: true,
      files: { 'web/a.md': pattern('A', 'first'), 'b.md': pattern('B', 'outside') },
    });
    rules.tag('v1', 'main');
    const wording = async (...args) =>
      (await promptOf(world, [pull.ref, ...args], { env: { KEY: github.maintainer.token } })).match(
        /^(first|second|outside)$/gm,
      );

    expect(await wording('--patterns', 'github:acme/rules/web')).toEqual(['first']);
    rules.commit('main', { 'web/a.md': pattern('A', 'second') });
    expect(await wording('--patterns', 'github:acme/rules/web')).toEqual(['first']);
    expect(await wording('--patterns', 'github:acme/rules/web', '--remote-patterns-ttl', '1ms')).toEqual(['second']);
    expect(await wording('--patterns', 'github:acme/rules@v1')).toEqual(['outside', 'first']);
    const withKey = `git+${rules.url.replace('://', '://x-access-token:$' + '{KEY}@')}#main:web`;
    expect(await wording('--patterns', withKey)).toEqual(['second']);
    expect(github.requests({ kind: 'git', path: 'rules.git' }).at(-1).token).toBe(github.maintainer.token);
  });

  test('the GitHub token goes to no other host, and a config file cannot send a variable there', async ({
    world,
    github,
  }) => {
    const { pull } = openShop(github);
    const rules = github.createRepo('acme/rules', { files: { 'a.md': pattern('A', 'elsewhere') } });
    const otherHost = rules.url.replace('127.0.0.1', 'localhost');

    expect(await promptOf(world, [pull.ref, '--patterns', `git+${otherHost}`])).toContain('elsewhere');
    expect(new Set(github.requests({ path: 'rules.git' }).map(({ headers }) => headers.authorization))).toEqual(
      new Set([undefined]),
    );
    world.write({ '.planwerk/config.yaml': `review:\n  patterns:\n    - git+${otherHost}#\${GH_TOKEN}\n` });
    expect((await world.run([pull.ref])).stderr).toContain('is expanded only on the command line');
  });
});

describe('brain memory', () => {
  test('prints the index and pages as skills expect them', async ({ world, github }) => {
    const pinned =
      '<!-- planwerk-agent: captured from acme/shop#3 -->\n\n# Pin\u001b[31m it\n\n**Summary**: Exact\tversions.';
    const { repo } = openShop(github, {
      wiki: {
        'memory/pin.md': `\n${pinned}\n\n`,
        'memory/café.md': 'No heading.',
        'memory/-rf.md': '# Unsafe name',
        'memory/huge.md': 'x'.repeat(65_537),
        'memory/blank.md': ' \n',
        'memory/sub/deep.md': '# Deep',
        'memory/link.md': { symlink: '/etc/passwd' },
      },
    });

    const index = await memory(world, ['--wiki']);

    expect(index.stdout).toBe(
      `Project memory from acme/shop.wiki @ ${repo.wiki.sha('master')}, pages: 4\n\n- %2Drf.md: Unsafe name\n- café.md: café\n- pin.md: Pin[31m it | Exact versions.\n- sub/deep.md: Deep\n`,
    );
    expect(index.stderr).toMatch(/^warning: .*link\.md.*\nwarning: .*huge\.md.*\n$/);
    expect(await memory(world, ['--wiki'])).toEqual(index);
    expect((await memory(world, ['--wiki', '--', 'pin.md'])).stdout).toBe(`${pinned.replace('\u001b', '')}\n`);
    expect((await memory(world, ['--wiki', 'café.md'.normalize('NFD')])).stdout).toBe('No heading.\n');
  });

  test('an unknown page, or any page with the wiki off, is an error', async ({ world, github }) => {
    openShop(github);

    for (const [name, ...flags] of [['cents', '--wiki'], ['../Home.md', '--wiki'], ['cents.md']]) {
      expect(await memory(world, [name, ...flags])).toMatchObject({
        code: 1,
        stdout: '',
        stderr: `error: no project memory page named "${name}" for acme/shop\n`,
      });
    }
  });
});
