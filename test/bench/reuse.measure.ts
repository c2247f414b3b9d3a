// What everyday events cost after a first run. PLANWERK_BENCH_REPO is a checkout of curl.
import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { found, openShop, pattern, reviewer } from '../e2e/shop.ts';
import { answer, BIN, git, test, toolCalls } from '../support/world.ts';
import { cpuSecondsOf, profile, record, succeed, timesBareNode } from './measure.ts';

const REPO = process.env.PLANWERK_BENCH_REPO;
const PATTERNS = fileURLToPath(new URL('../../../shared/data/review-patterns/', import.meta.url));
const bytesOf = (requests) => requests.reduce((total, { bytes }) => total + bytes, 0);
const numbered = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n)));
const grepping = (pattern) => (request) =>
  request.turn > 1 ? found() : toolCalls([{ name: 'grep', input: { pattern } }]);
const concerning = (...concerned) => answer({ reason: 'Only these.', concerned });

function meter(world, claude, args) {
  return async () => {
    const before = claude.requests.length;
    await succeed(world, args);
    return bytesOf(claude.requests.slice(before));
  };
}

test('edits around a pull request of 200 files', async ({ world, github, claude }) => {
  const module = (n, value) => [
    `p${n % 10}/m${n}.ts`,
    `export function work${n}(input) {\n${`  input.push(${value});\n`.repeat(10)}}\n`,
  ];
  const files = {
    ...numbered(200, (n) => module(n, 0)),
    'TODO.md': '- Paging\n',
    'shared.ts': 'export const needle = 1;\n',
  };
  const change = numbered(200, (n) => module(n, 1));
  const { repo, pull } = openShop(github, { files, change });
  claude.handle(reviewer({ primary: grepping('needle'), revisit: concerning() }));
  const review = meter(world, claude, ['--wiki', pull.ref]);
  const first = await review();
  const share = async () => (100 * (await review())) / first;

  repo.wiki.commit({ 'Home.md': '# Hello\n' });
  record('a wiki edit that no session read', await share(), { atMost: 0, unit: '%' });
  pull.body = 'Skips the query builder.';
  record('a corrected description', await share(), { atMost: 15, unit: '%' });
  repo.commit('main', { 'TODO.md': '- Paging\n- Search\n' });
  record('TODO.md edited on the base', await share(), { atMost: 15, unit: '%' });
  repo.commit('main', { 'shared.ts': '\n\nexport const needle = 1;\n' });
  repo.commit('feature', change, { from: 'main' });
  record('a base that shifts lines which every part had grepped', await share(), { atMost: 0, unit: '%' });
});

test.skipIf(!REPO)('a second audit of real code', async ({ world, github, claude }) => {
  const names = (await git(REPO, 'ls-files'))
    .split('\n')
    .filter((name) => name && lstatSync(join(REPO, name)).isFile());
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(REPO, name))]));
  const repo = github.createRepo('acme/shop', { files, wiki: { 'memory/a.md': '# We use C89\n' } });
  // Each part looks for a name of its own.
  const ownName = ({ raw }) =>
    raw.slice(raw.indexOf('<files')).match(/\b[A-Za-z]+_[a-z]+_\w{4,}/)?.[0] ?? 'Curl_hash_init';
  claude.handle(reviewer({ primary: (request) => grepping(ownName(request))(request), revisit: concerning(0) }));
  const args = ['audit', 'acme/shop', '--wiki', '--no-capture'];
  const audit = () => cpuSecondsOf(world, [process.execPath, BIN, ...args]);
  const first = await audit();
  const firstBytes = bytesOf(claude.requests);

  repo.commit(
    'main',
    Object.fromEntries(
      Object.entries(files)
        .filter(([path]) => /^lib\/\w+\.c$/.test(path))
        .slice(0, 2)
        .map(([path, text]) => [path, `${text}/* more */\n`]),
    ),
  );
  const second = await audit();
  console.log(`${second.seconds.toFixed(1)} s against ${first.seconds.toFixed(1)} s`);
  record('a second audit after 2 files changed, in CPU', (100 * second.seconds) / first.seconds, {
    atMost: 10,
    unit: '%',
  });
  repo.wiki.commit({ 'review_patterns/new.md': pattern('Free what you replace') });
  record('a new pattern that concerns one part', (100 * (await meter(world, claude, args)())) / firstBytes, {
    atMost: 15,
    unit: '%',
  });
});

test('a local hit in a fresh clone of 5,000 files', async ({ world, github, claude }) => {
  const { repo } = openShop(github, { files: numbered(5000, (n) => [`d${n % 100}/f${n}.ts`, `${n}\n`]) });
  const cwd = await world.checkout(repo, { branch: 'feature' });
  claude.handle(reviewer());
  const review = () => succeed(world, ['review', '--base', 'origin/main'], { cwd });
  await review();
  record('review --base, a hit on 5,000 files', await timesBareNode(world, review), { atMost: 6, unit: '×' });
});

test.skipIf(!existsSync(PATTERNS))('100 one-line files under 208 real patterns', async ({ world, github, claude }) => {
  const pages = readdirSync(PATTERNS).flatMap((name) => {
    const text = readFileSync(join(PATTERNS, name), 'utf8');
    return ['a', 'b'].map((copy) => [`review_patterns/${copy}-${name}`, text.replace(/^# .*/m, `$& (${copy})`)]);
  });
  const files = (value) => numbered(100, (n) => [`internal/p${n % 10}/f${n}.go`, `var limit${n} = ${value}\n`]);
  const { repo, pull } = openShop(github, { files: files(1), change: files(2) });
  repo.wiki.commit(Object.fromEntries(pages));
  claude.handle(reviewer());
  await succeed(world, ['--wiki', pull.ref]);

  const [first, ...others] = claude.requests.map(({ raw }) => Buffer.from(raw));
  const unshared = others.map((raw) => raw.length - raw.findIndex((byte, at) => byte !== first[at]));
  record('208 patterns, request bytes', bytesOf(claude.requests) / 1000, { atMost: 400, unit: ' KB' });
  record('the same with the shared prefix once', unshared.reduce((a, b) => a + b, first.length) / 1000, {
    atMost: 150,
    unit: ' KB',
  });
});

test.for(['review', 'audit'])('a dry run of %s on two-byte lines', async (command, { world, github }) => {
  for (const [files, code, name] of [
    [35, 1, '35 MB, which is refused'],
    [6, 0, 'just below the limit'],
  ]) {
    const repo = github.createRepo(`acme/of-${files}`, { files: { 'README.md': '# Data\n' } });
    const branch = command === 'review' ? 'feature' : 'main';
    repo.commit(
      branch,
      numbered(files, (n) => [`data/f${n}.txt`, `${n % 10}\n`.repeat(499_000 + n)]),
    );
    const subject = command === 'review' ? repo.openPull({ head: branch }).ref : repo.fullName;
    const { megabytes } = await profile(world, [command, '--dry-run', subject], { code });
    record(`${command} --dry-run on two-byte lines, ${name}`, megabytes, { atMost: code ? 500 : 700, unit: ' MB' });
  }
});
