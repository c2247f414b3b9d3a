import { readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { answer, git, hasTerminal, test, toolCalls } from '../support/world.ts';
import { BROKEN_ORDERS, FILES, finding, found, openShop, pattern, reviewer, reviewJson } from './shop.ts';

async function project(world, files = FILES) {
  world.write({ ...files, '.gitignore': '.env\n' });
  await git(world.cwd, 'init', '-b', 'main');
  await git(world.cwd, 'add', '-A');
  await git(world.cwd, 'commit', '-m', 'Start');
  await git(world.cwd, 'checkout', '-b', 'work');
}

function contentsOf(directory) {
  const files = readdirSync(directory, { recursive: true }).filter((path) => statSync(join(directory, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(directory, path), 'base64')]));
}

async function changedBy(world, args, options) {
  return (await reviewJson(world, ['--dry-run', ...args], options)).report.changed_files;
}

test('--base reviews committed, uncommitted and untracked work, and touches nothing', async ({
  world,
  github,
  claude,
}) => {
  await project(world, { ...FILES, '.planwerk/review_patterns/a.md': pattern('A', 'base wording') });
  world.write({ 'committed.ts': 'committed();\n' });
  await git(world.cwd, 'add', '-A');
  await git(world.cwd, 'commit', '-m', 'Work');
  world.write({
    'src/orders.ts': BROKEN_ORDERS,
    'untracked.ts': 'untracked();\n',
    '.env': 'PASSWORD=hunter2\n',
    '.gitattributes': '*.ts -diff\n',
    '.planwerk/review_patterns/a.md': pattern('A', 'edited wording'),
  });
  rmSync(join(world.cwd, 'src/routes.ts'));
  const before = contentsOf(world.cwd);
  claude.queue(toolCalls([{ name: 'grep', input: { pattern: 'untracked|hunter2' } }]), found(finding()));

  const { report } = await reviewJson(world, ['--base', 'main'], { cwd: join(world.cwd, 'src') });

  const [knowledge, change] = claude.requests[0].body.messages[0].content.map(({ text }) => text);
  for (const text of ['+1|committed();', '+1|untracked();', 'db.raw(', '=== src/routes.ts (deleted)'])
    expect(change).toContain(text);
  expect(knowledge).toContain('base wording');
  expect(claude.requests[1].toolResults[0].text).toBe('untracked.ts:1:untracked();');
  expect(report).toMatchObject({ subject: 'work against main', findings: [{ file: 'src/orders.ts', line: 4 }] });
  expect(contentsOf(world.cwd)).toEqual(before);
  expect(github.requests()).toEqual([]);
});

test('local work is cached by its content', async ({ world, claude }) => {
  await project(world);
  claude.handle(reviewer({ revisit: answer({ reason: 'The message adds nothing.', concerned: [] }) }));
  const cached = async () => {
    const before = claude.requests.length;
    await reviewJson(world, ['--base', 'main']);
    return !claude.requests.slice(before).some(({ stage }) => stage === 'primary');
  };
  world.write({ 'a.ts': 'one\n' });

  expect(await cached()).toBe(false);
  await git(world.cwd, 'add', '-A');
  await git(world.cwd, 'commit', '-m', 'The same content');
  expect(await cached()).toBe(true);
  world.write({ 'a.ts': 'two\n' });
  expect(await cached()).toBe(false);
});

test('--staged reviews the index: before the first commit, and the one a hook is given', async ({ world }) => {
  await git(world.cwd, 'init');
  world.write({ 'staged.ts': 'a\n', 'unstaged.ts': 'b\n' });
  await git(world.cwd, 'add', 'staged.ts');
  expect(await changedBy(world, ['--staged'])).toEqual(['staged.ts']);

  const env = { GIT_INDEX_FILE: '.git/next-index' };
  await world.spawn(['git', 'add', 'unstaged.ts'], { env }).result;
  expect(await changedBy(world, ['--staged'], { env })).toEqual(['unstaged.ts']);
});

test("the user's git config does not change what is reviewed", async ({ world, claude }) => {
  await project(world);
  const config =
    '[diff]\nnoprefix = true\nexternal = false\nsuppressBlankEmpty = true\n[color]\nui = always\n[grep]\ncolumn = true\n';
  world.write({ '.gitconfig': config }, world.home);
  world.write({ 'src/orders.ts': BROKEN_ORDERS });
  claude.queue(toolCalls([{ name: 'grep', input: { pattern: 'function total' } }]), found());

  await world.run(['--base', 'main']);

  expect(claude.requests[0].firstUserText).toContain(' 2|\n 3|export function findOrder(id: string) {\n-4|');
  expect(claude.requests[1].toolResults[0].text).toBe('src/orders.ts:7:export function total(prices: number[]) {');
});

test('no setting that quiets `git status` makes a checkout pass for unchanged', async ({ world }) => {
  await project(world);
  const nested = join(world.cwd, 'lib');
  await git(world.cwd, 'init', 'lib');
  await git(nested, 'commit', '--allow-empty', '-m', 'One');
  await git(world.cwd, 'add', 'lib');
  await git(world.cwd, 'commit', '-m', 'Add lib');
  await git(world.cwd, 'config', 'status.showUntrackedFiles', 'no');
  await git(world.cwd, 'config', 'diff.ignoreSubmodules', 'all');
  expect(await changedBy(world, ['--base', 'HEAD'])).toEqual([]);

  world.write({ 'new/a.ts': 'a();\n' });
  expect(await changedBy(world, ['--base', 'HEAD'])).toEqual(['new/a.ts']);

  rmSync(join(world.cwd, 'new'), { recursive: true });
  await git(nested, 'commit', '--allow-empty', '-m', 'Two');
  expect(await changedBy(world, ['--base', 'HEAD'])).toEqual(['lib']);
});

test('a file outside a sparse checkout is reviewed, and an empty nested repository is no obstacle', async ({
  world,
}) => {
  await project(world, { ...FILES, 'lib/kept.ts': 'export {};\n' });
  await git(world.cwd, 'sparse-checkout', 'set', 'src');
  await git(world.cwd, 'init', 'a-scratch');
  world.write({ 'src/orders.ts': BROKEN_ORDERS, 'tools/new.ts': 'export const a = 1;\n' });

  expect(await changedBy(world, ['--base', 'main'])).toEqual(['src/orders.ts', 'tools/new.ts']);
});

test("a partial clone's missing files are fetched together, and not into the clone", async ({ world }) => {
  const many = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`lib/f${at}.ts`, `// ${at}\n`]));
  await project(world, { ...FILES, ...many });
  await git(world.cwd, 'config', 'uploadpack.allowFilter', 'true');
  const cwd = world.dir('partial');
  await git(cwd, 'clone', '--sparse', '--filter=blob:none', `file://${world.cwd}`, '.');
  await git(cwd, 'sparse-checkout', 'set', 'src');
  const fetches = join(world.home, 'fetches');
  await git(cwd, 'config', 'remote.origin.uploadpack', `echo >> '${fetches}'; git-upload-pack`);
  world.write({ 'src/orders.ts': BROKEN_ORDERS }, cwd);
  const before = contentsOf(cwd);

  expect(await changedBy(world, ['--base', 'HEAD'], { cwd })).toEqual(['src/orders.ts']);
  expect(readFileSync(fetches, 'utf8')).toBe('\n');
  expect(contentsOf(cwd)).toEqual(before);
});

test('a NUL byte does not get code past the gate unread', async ({ world, claude }) => {
  await project(world);
  const script = '#!/bin/sh\n#\0\nrm -rf "$DIR"/\n';
  const wide = Buffer.from('\ufeffRemove-Item $dir\n', 'utf16le');
  world.write({ 'src/orders.ts': `// \0\n${BROKEN_ORDERS}`, deploy: script, 'logo.png': '\0', 'wide.ps1': wide });
  claude.queue(toolCalls([{ name: 'grep', input: { pattern: 'rm -rf', path: '{deploy,src}' } }]), found());

  const { code, report } = await reviewJson(world, ['--base', 'main', '--fail-on', 'critical']);

  expect([code, report.recommendation]).toEqual([1, 'INCOMPLETE']);
  expect(report.gates.files.missing).toMatchObject([
    { file: 'logo.png', status: 'skipped' },
    { file: 'wide.ps1', status: 'unreported', reason: expect.stringContaining('UTF-16') },
  ]);
  expect(claude.requests[0].firstUserText).toMatch(/\+3\|rm -rf.*db\.raw/s);
  expect(claude.requests[1].toolResults[0].text).toBe('deploy:3:rm -rf "$DIR"/');
});

test("no name, rename or removed line gets code past the team's rule", async ({ world }) => {
  await project(world);
  const block = '```planwerk-rule\nlanguage: js\nrule: { pattern: "raw($A)" }\ninvalid: ["raw(a)"]\n```';
  const files = { 'old/moved.js': 'raw(a);\n', 'src/cut.js': 'raw(\n  a,\n  bound\n);\n' };
  world.write({
    ...files,
    '.planwerk/review_patterns/raw.md': pattern('No raw', block, '**Applies-To-Paths**: src/**'),
  });
  await git(world.cwd, 'add', '-A');
  await git(world.cwd, 'commit', '-m', 'Add a rule');
  await git(world.cwd, 'mv', 'old/moved.js', 'src/moved.js');
  world.write({
    'src/q.min.js': 'raw(a);\n',
    'src/cut.js': 'raw(\n  a,\n);\n',
    'src/long.js': `raw(a);${' '.repeat(30_000)}\n`,
  });

  const { report } = await reviewJson(world, ['--base', 'HEAD', '--engine', 'rules', '--diff-exclusions']);

  expect(report.findings.map(({ file }) => file)).toEqual([
    'src/cut.js',
    'src/long.js',
    'src/moved.js',
    'src/q.min.js',
  ]);
});

test('a notebook is read without its outputs, and a long line hides nothing else', async ({ world, claude }) => {
  await project(world);
  const outputs = [{ data: { 'image/png': 'iVBOR'.repeat(10_000) } }];
  const cells = ['plot(sales)', 'model.fit(test_set)'].map((line) => ({ cell_type: 'code', outputs, source: [line] }));
  world.write({ 'a.ipynb': JSON.stringify({ cells }, null, 1), 'b.js': `${'f(1);'.repeat(10_000)}\nlastLine();\n` });
  claude.queue(found(finding({ file: 'a.ipynb', line: 1, code_snippet: 'model.fit(test_set)' })));

  const { report } = await reviewJson(world, ['--base', 'main']);

  expect(claude.requests[0].firstUserText).toMatch(/plot\(sales\).*model\.fit.*lastLine/s);
  expect(claude.requests[0].firstUserText).not.toContain('iVBOR');
  expect(report.findings).toMatchObject([{ file: 'a.ipynb', line: 26, unverified: false }]);
  expect(report.gates.files.missing).toMatchObject([{ file: 'b.js', status: 'unreported' }]);
});

test('a file that is not UTF-8 is named, and gets advice in place of a suggestion', async ({ world, claude }) => {
  await project(world);
  world.write({ 'a.py': Buffer.from('print(n + " Stücke")\n', 'latin1') });
  const fix = { actionability: 'auto-fix', suggested_fix: 'print(str(n) +' };
  claude.queue(found(finding({ file: 'a.py', line: 1, code_snippet: 'print(n +', ...fix })));

  const { report } = await reviewJson(world, ['--base', 'main']);

  expect(report.findings).toMatchObject([{ fix_class: 'ASK', unverified: false }]);
  expect(report.notices).toContainEqual(expect.stringContaining('a.py is not UTF-8'));
});

test('a tool reports no absence for a request that it did not understand', async ({ world, claude }) => {
  await project(world);
  world.write({ 'new.ts': 'x\n' });
  const greps = [{ path: 'source' }, { path: 'src/a.ts src/b.ts' }, { '-i': true }, { pattern: 'a\\nb' }];
  const calls = greps.map((input) => ({ name: 'grep', input: { pattern: 'FINDORDER', ...input } }));
  claude.queue(toolCalls([...calls, { name: 'glob', input: { pattern: '*.go,*.ts' } }]), found());

  await reviewJson(world, ['--base', 'main']);

  expect(claude.requests[1].toolResults.map(({ isError }) => isError)).toEqual(Array(5).fill(true));
});

test('symlinks lead where they do on the base, whatever the change puts in their place', async ({ world }) => {
  symlinkSync('tools/planwerk', join(world.cwd, '.planwerk'));
  symlinkSync('tools/rules', join(world.cwd, 'rules'));
  await project(world, {
    ...FILES,
    'tools/planwerk/config.yaml': 'review:\n  patterns: [rules]\n',
    'tools/rules/a.md': pattern('A', 'base source'),
  });
  rmSync(join(world.cwd, 'rules'));
  world.write({ 'rules/a.md': pattern('A', 'head source'), 'tools/planwerk/config.yaml': '' });

  const { stdout, stderr } = await world.run(['--base', 'main', '--print-prompt']);

  const [patterns] = /<patterns.*<\/patterns/s.exec(stdout);
  expect(patterns).toContain('base source');
  expect(patterns).not.toContain('head source');
  expect(stderr).toContain('warning: .planwerk: it is a symlink');
});

test('no change costs nothing, and an unknown base is named', async ({ world }) => {
  await project(world);

  const clean = await reviewJson(world, ['--base', 'main']);
  const unknown = await world.run(['--base=--output=x']);

  expect(clean).toMatchObject({ code: 0, report: { summary: 'There are no changes to review.' } });
  expect(unknown.stderr).toMatch(/^error: --base --output=x is no branch, tag or commit/);
});

describe('--local', () => {
  test("finds the branch's pull request and fetches nothing", async ({ world, github, claude }) => {
    const { repo } = openShop(github);
    const cwd = await world.checkout(repo, { branch: 'feature' });
    github.clearLog();
    claude.handle(reviewer({ primary: found(finding()) }));

    const { report } = await reviewJson(world, ['--local'], { cwd });

    expect(report).toMatchObject({ subject: 'acme/shop#1', findings: [{ line: 4 }] });
    expect(github.requests({ kind: 'git-fetch' })).toEqual([]);
  });

  test('refuses a dirty tree without a terminal, unless forced', async ({ world, github }) => {
    const cwd = await world.checkout(openShop(github).repo, { branch: 'feature' });
    world.write({ 'notes.txt': 'mine\n' }, cwd);

    const refused = await world.run(['--local'], { cwd });

    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('or pass --force') });
    expect(await changedBy(world, ['--local', '--force'], { cwd })).toEqual(['src/orders.ts']);
  });

  test.skipIf(!hasTerminal)('asks about a dirty tree at a terminal', async ({ world, github }) => {
    const cwd = await world.checkout(openShop(github).repo, { branch: 'feature' });
    world.write({ 'notes.txt': 'mine\n' }, cwd);
    const answering = (type) =>
      world.runInTerminal(['--local', '--dry-run'], { cwd, keys: [{ after: 'Go on?', type }] });

    expect((await answering('n\n')).code).toBe(1);
    expect((await answering('y\n')).stdout).toContain('# Dry run: acme/shop#1');
  });
});

test.for(['config.yaml', 'config.yml'])('%s is found from a subdirectory', async (name, { world, claude }) => {
  await project(world, { ...FILES, [`.planwerk/${name}`]: 'review:\n  format: json\n' });
  claude.handle(() => found());

  const { stdout } = await world.run(['--base', 'main'], { cwd: join(world.cwd, 'src') });

  expect(JSON.parse(stdout).command).toBe('review');
});
