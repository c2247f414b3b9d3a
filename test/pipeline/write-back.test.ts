import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describe, expect } from 'vitest';
import { readProposals } from '../../src/commands/brain/proposals/select.ts';
import { Secrets } from '../../src/core/secrets.ts';
import { resolveWiki } from '../../src/pipeline/context/wiki.ts';
import { createServices } from '../../src/pipeline/services.ts';
import { Workspace } from '../../src/pipeline/workspace.ts';
import { checkPage } from '../../src/pipeline/write-back/check.ts';
import { renderDiff } from '../../src/pipeline/write-back/diff.ts';
import { offerProposals } from '../../src/pipeline/write-back/offer.ts';
import { Scratch } from '../../src/system/scratch.ts';
import { git, test } from '../support/world.ts';
import { fakeStreams } from '../terminal/fake-streams.ts';

const TOKEN = `ghp_${'a1'.repeat(18)}`;
const page = (path, body = `# ${path}\n`, kind = 'new') => ({ path, kind, title: path, body, rationale: 'Why' });
const shop = (github, wiki = { 'Home.md': '# Home\n' }) => github.createRepo('acme/shop', { files: { a: 'a' }, wiki });

/** A run that has read the wiki, and can then offer pages. */
async function startRun(world, { wikiRepo, env, terminal } = {}) {
  const lines = [];
  const record = (prefix) => (message) => lines.push(prefix + message);
  const scratch = Object.assign(new Scratch(), { directory: (name) => world.dir(`${name}-${crypto.randomUUID()}`) });
  const services = createServices({
    cwd: world.cwd,
    env: { ...world.env, ...env },
    streams: fakeStreams(terminal),
    signal: new AbortController().signal,
    log: { debug() {}, info: record(''), warn: record('warning: '), error: record('error: ') },
    progress: { stage() {}, stop() {} },
    secrets: new Secrets(),
    directories: { cache: world.cacheDir, data: world.dataDir },
    scratch,
    print: () => expect.unreachable('stdout belongs to the command'),
  });
  const options = { wiki: true, noWiki: false, wikiRepo };
  const { wiki, absent } = await resolveWiki(services, new Workspace(world.cwd), options, {
    owner: 'acme',
    name: 'shop',
  });
  const files = await wiki?.files();
  await files?.read(await files.list('memory'));
  return {
    services,
    kept: async () => (await readProposals(services)).map(({ path }) => path).sort(),
    async offer(memory, { command = 'audit', ...more } = {}) {
      lines.length = 0;
      const offer = { capture: { patterns: [], memory }, source: 'acme/shop#7', wiki: wiki ?? absent, command };
      await offerProposals(services, offer, { captureWiki: true, yes: true, interactive: true, ...more });
      return lines.join('\n');
    },
  };
}

describe('checks', () => {
  test.for([
    ['Home.md', 'x', 'outside'],
    ['/memory/a.md', 'x', 'outside'],
    ['Memory/a.md', 'x', 'outside'],
    ['memory/../Home.md', 'x', 'normalised'],
    ['memory//a.md', 'x', 'normalised'],
    ['memory/a\\b.md', 'x', 'normalised'],
    ['memory/a\nb.md', 'x', 'normalised'],
    ['review_patterns/.git/a.md', 'x', 'normalised'],
    ['memory/a.txt', 'x', '.md'],
    ['memory/deep/a.md', 'x', 'subfolder'],
    ['memory/what?.md', 'x', 'character'],
    ['memory/a.md', 'é'.repeat(32_769), '65538 bytes'],
    ['memory/a.md', ' \n', 'empty'],
    ['memory/a.md', `Use ${TOKEN}`, 'secret (github-token)'],
    ['memory/a.md', 'Use [REDACTED:jwt]', 'secret (jwt)'],
    ['memory/a.md', 'a\u202eb', 'control'],
    ['review_patterns/a.md', '```\n# Review Pattern: A\n```\n', 'does not parse'],
    ['review_patterns/a.md', '## First\n\n# Review Pattern: A\n', 'does not parse'],
    ['review_patterns/a.md', '# Review Pattern: A\n\n**Severity**: HIGH\n', 'pattern: severity "HIGH" is unknown'],
    ['review_patterns/a.md', '---\na: [\n---\n# Review Pattern: A\n', 'not valid YAML'],
    ['review_patterns/a.md', "# Review Pattern: A\n\n```planwerk-rule\nregex: '('\n```\n", 'pattern: the rule of "A"'],
  ])('refuses %j', async ([path, body, reason]) => {
    expect(await checkPage(page(path, body))).toContain(reason);
  });

  test.for([
    ['memory/größe.md', 'é'.repeat(32_768), 'new'],
    ['review_patterns/marked.md', '<!-- x -->\r\n\r\n# Review Pattern: A\r\n', 'new'],
    ['review_patterns/hyphen.md', '# Review-Pattern: A\n', 'new'],
    ['review_patterns/front.md', '---\ntitle: "Review Pattern: A"\n---\nText\n', 'new'],
    ['review_patterns/flawed.md', '# Review Pattern: A\n\n**Severity**: HIGH\n', 'update'],
  ])('accepts %s', async ([path, body, kind]) => {
    expect(await checkPage(page(path, body, kind))).toBeUndefined();
  });

  test('a long new page is shown whole', () => {
    const diff = renderDiff([{ edit: { path: 'memory/a.md', content: 'line\n'.repeat(5000) } }]);
    expect(diff.match(/^\+line$/gm)).toHaveLength(5000);
  });
});

describe('a GitHub wiki', () => {
  test('gets one commit on its default branch, and none from a rerun', async ({ world, github }) => {
    const { wiki } = shop(github, { 'memory/a.md': 'old\n' });
    wiki.moveBranch('trunk', 'master');
    wiki.git('symbolic-ref', 'HEAD', 'refs/heads/trunk');
    const run = await startRun(world);
    const pages = [page('memory/a.md', 'new\n', 'update'), page('memory/größe ok.md', 'é\n')];

    expect(await run.offer(pages)).toContain('--- a/memory/a.md\n+++ b/memory/a.md\n@@ -1,1 +1,1 @@\n-old\n+new');

    const identity = 'planwerk-agent <planwerk-agent@users.noreply.github.com>';
    expect(wiki.git('log', '-1', '--format=%an <%ae>|%cn <%ce>|%B', 'trunk')).toBe(
      `${identity}|${identity}|Capture 2 pages\n\nWritten by planwerk-agent from acme/shop#7:\n- memory/a.md\n- memory/größe ok.md`,
    );
    expect(wiki.git('show', 'trunk:memory/größe ok.md')).toBe('é');
    expect(await run.offer(pages)).toBe('acme/shop.wiki is up to date.');
    expect(wiki.git('rev-list', '--count', 'trunk')).toBe('2');
    expect(await run.kept()).toEqual([]);
  });

  test('each page is judged by itself', async ({ world, github }) => {
    const { wiki } = shop(github, {
      'memory/edited.md': '1\n',
      'memory/gone.md': '1\n',
      'memory/same.md': '1\n',
      'memory/Case.md': '1\n',
      'Setup.md': '1\n',
      review_patterns: { symlink: 'memory' },
    });
    const run = await startRun(world);
    wiki.commit({ 'memory/edited.md': 'theirs\n', 'memory/gone.md': null, 'memory/taken.md': 'theirs\n' });

    const output = await run.offer([
      ...['edited', 'gone', 'same'].map((name) => page(`memory/${name}.md`, 'ours\n', 'update')),
      ...['taken', 'case', 'setup', 'SETUP'].map((name) => page(`memory/${name}.md`)),
      page('review_patterns/p.md', '# Review Pattern: P\n'),
      page('memory/leak.md', TOKEN),
      page('../out.md'),
    ]);

    expect(output.match(/^(Skipped|warning:).*/gm)).toEqual([
      'warning: Refused memory/leak.md — it holds a secret (github-token)',
      'warning: Refused ../out.md — it is outside memory/ and review_patterns/',
      'Skipped memory/edited.md — it was edited since the run read it',
      'Skipped memory/gone.md — it was deleted since the run read it',
      'Skipped memory/taken.md — the wiki already has this page, and the run did not read it',
      'Skipped memory/case.md — memory/Case.md exists, and the names differ only by case',
      'Skipped memory/SETUP.md — memory/setup.md exists, and the names differ only by case',
      'Skipped review_patterns/p.md — review_patterns is a symlink, where a folder is needed',
      expect.stringContaining('memory/setup.md has the same name as Setup.md'),
    ]);
    expect(wiki.git('diff', '--name-only', 'master~', 'master')).toBe('memory/same.md\nmemory/setup.md');
    expect(await run.kept()).toHaveLength(6);
  });

  test('eight writers at once lose nothing, even on an empty wiki', async ({ world, github }) => {
    const { wiki } = shop(github, 'empty');
    const runs = await Promise.all(Array.from({ length: 8 }, () => startRun(world)));

    const outputs = await Promise.all(runs.map((run, index) => run.offer([page(`memory/${index}.md`)])));

    for (const output of outputs) expect(output).toContain('Pushed 1 page');
    expect(wiki.files('master')).toEqual(runs.map((_, index) => `memory/${index}.md`));
    expect(wiki.git('rev-list', '--count', 'master')).toBe('8');
  });

  test('an edit that lands during the push survives it', async ({ world, github }) => {
    const { wiki } = shop(github, { 'memory/a.md': '1\n' });
    const run = await startRun(world);
    github.inject({ kind: 'git-push' }, { run: () => wiki.commit({ 'memory/a.md': 'theirs\n' }) });

    const output = await run.offer([page('memory/a.md', 'ours\n', 'update'), page('memory/b.md')]);

    expect(output).toContain('Skipped memory/a.md — it was edited');
    expect(wiki.read('memory/a.md')).toBe('theirs\n');
    expect(wiki.git('log', '-1', '--format=%s')).toBe('Capture 1 page');
  });

  test('a push whose answer was lost is recognised', async ({ world, github }) => {
    const { wiki } = shop(github);
    const run = await startRun(world);
    github.inject({ kind: 'git-push' }, { status: 502, after: true });

    expect(await run.offer([page('memory/a.md')])).toContain(`(${wiki.sha('master').slice(0, 7)})`);
    expect(github.requests({ kind: 'git-push' })).toHaveLength(1);
    expect(await run.kept()).toEqual([]);
  });

  test("a server's refusal is passed on", async ({ world, github }) => {
    const { wiki } = shop(github);
    const hook = join(wiki.dir, 'hooks/pre-receive');
    world.write({ 'hooks/pre-receive': '#!/bin/sh\necho "frozen for the release"\nexit 1\n' }, wiki.dir);
    chmodSync(hook, 0o755);
    wiki.git('config', 'core.hooksPath', dirname(hook));
    const run = await startRun(world);

    expect(await run.offer([page('memory/a.md')])).toMatch(/warning: .*frozen for the release/);
    expect(await run.kept()).toEqual(['memory/a.md']);
  });

  test('one that was never initialised says how to create it', async ({ world, github }) => {
    github.createRepo('acme/shop', { files: { a: 'a' } });
    const run = await startRun(world);

    expect(await run.offer([page('memory/a.md')])).toContain(`first page is saved at ${github.url}/acme/shop/wiki`);
    expect(await run.kept()).toEqual(['memory/a.md']);
  });

  test.for([
    ['capture is off', {}, { captureWiki: false }, 'Kept 1 proposal'],
    ['there is no terminal', {}, { yes: false }, 'no terminal to ask on. Pass --yes'],
    ['the command never asks', { terminal: { isTTY: true } }, { yes: false, interactive: false }, 'never asks'],
    ['they come from a review', {}, { command: 'review' }, 'terminal'],
    ['the token cannot write', { readOnly: true }, {}, 'needs write access'],
  ])('proposals stay when %s', async ([, setup, options, message], { world, github }) => {
    const { wiki } = shop(github);
    const run = await startRun(world, { ...setup, env: setup.readOnly && { GH_TOKEN: github.readOnly.token } });

    await run.offer([page('memory/a.md')], options);
    const first = await readProposals(run.services);

    expect(await run.offer([page('memory/a.md')], options)).toContain(message);
    expect(await readProposals(run.services)).toEqual(first);
    expect(first).toHaveLength(1);
    expect(wiki.files('master')).toEqual(['Home.md']);
  });

  test.for([
    ['y', 2],
    ['', 1],
  ])('the answer %j decides', async ([typed, pages], { world, github }) => {
    const { wiki } = shop(github);
    const run = await startRun(world, { terminal: { isTTY: true } });
    run.services.streams.stdin.write(`${typed}\n`);

    await run.offer([page('memory/a.md')], { yes: false });

    expect(run.services.streams.stderr.text).toBe('Write 1 page to acme/shop.wiki? [y/N] ');
    expect(wiki.files('master')).toHaveLength(pages);
  });
});

describe('a directory', () => {
  test('gets files, and its uncommitted work and history stay', async ({ world, github }) => {
    const directory = await world.checkout(shop(github, { 'memory/a.md': '1\n', 'memory/b.md': '1\n' }).wiki);
    world.write({ 'memory/b.md': 'mine\n' }, directory);
    const run = await startRun(world, { wikiRepo: directory });

    const output = await run.offer(['a', 'b'].map((name) => page(`memory/${name}.md`, 'ours\n', 'update')));

    expect(output).toContain('Skipped memory/b.md — it has uncommitted changes');
    expect(readFileSync(join(directory, 'memory/a.md'), 'utf8')).toBe('ours\n');
    expect(readFileSync(join(directory, 'memory/b.md'), 'utf8')).toBe('mine\n');
    expect(await git(directory, 'diff', '--cached', 'origin/master')).toBe('');
  });

  test('without git, an edit during the run and a symlinked folder are still respected', async ({ world }) => {
    world.write({ 'notes/memory/a.md': '1\n' });
    symlinkSync(world.dir('elsewhere'), join(world.cwd, 'notes/review_patterns'));
    const run = await startRun(world, { wikiRepo: './notes' });
    writeFileSync(join(world.cwd, 'notes/memory/a.md'), 'mine\n');

    const output = await run.offer([
      page('memory/a.md', 'ours\n', 'update'),
      page('review_patterns/p.md', '# Review Pattern: P\n'),
      page('memory/b.md'),
    ]);

    expect(output).toContain('Skipped memory/a.md — it was edited');
    expect(readdirSync(world.dir('elsewhere'))).toEqual([]);
    expect(existsSync(join(world.cwd, 'notes/memory/b.md'))).toBe(true);
  });
});

test('review has no import path to the writer, the gate or a push', () => {
  const reachable = (...roots) => {
    const seen = new Set(roots.map((root) => resolve(root)));
    for (const file of seen) {
      const imports = readFileSync(file, 'utf8').matchAll(/(?:from|import)\s*\(?\s*'(\.[^']+\.ts)'/g);
      for (const [, specifier] of imports) seen.add(resolve(dirname(file), specifier));
    }
    return [...seen].filter((file) => /write-back\/(writer|gate)\.ts$|git\/push\.ts$/.test(file));
  };
  const review = readdirSync('src/commands/review', { recursive: true }).filter((file) => file.endsWith('.ts'));

  expect(reachable(...review.map((file) => `src/commands/review/${file}`))).toEqual([]);
  expect(reachable('src/pipeline/write-back/keep.ts')).toEqual([]);
  expect(reachable('src/pipeline/write-back/offer.ts')).toHaveLength(3);
});
