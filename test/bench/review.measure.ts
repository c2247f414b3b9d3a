import { expect } from 'vitest';
import { BROKEN_ORDERS, found, openShop, reviewer } from '../e2e/shop.ts';
import { test, toolCalls } from '../support/world.ts';
import { median, profile, record, succeed, timesBareNode } from './measure.ts';

const KB = 1024;
const bytesOf = (requests) => requests.reduce((total, { bytes }) => total + bytes, 0);

/** A model that reads a caller and greps the whole repository in each session, for a name from its own patch. */
function diligent(request) {
  if (request.turn > 1) return found();
  const pattern = `${/function (\w+)/.exec(request.firstUserText.split('<patch>')[1])[1]}\\(`;
  return toolCalls([
    { name: 'read', input: { path: 'src/routes.ts' } },
    { name: 'grep', input: { pattern } },
  ]);
}

/** `count` modules of 40 lines, twenty to a folder. */
function modules(count, version) {
  const body = Array.from(
    { length: 37 },
    (_, line) => `  const value${line} = input.items[${line}] ?? ${line === 20 ? version : line};\n`,
  ).join('');
  return Object.fromEntries(
    Array.from({ length: count }, (_, n) => [
      `packages/p${Math.floor(n / 20)}/module${n}.ts`,
      `export function work${n}(input) {\n${body}  return input;\n}\n`,
    ]),
  );
}

/** Changes a line near the top of each, so that the function's name is in the patch. */
function edited(files) {
  return Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, text.replace('items[2]', 'items.at(2)')]),
  );
}

test('a one-line pull request', async ({ world, github, claude }) => {
  const { repo, pull } = openShop(github);
  claude.handle(reviewer());
  await succeed(world, ['--wiki', pull.ref]);
  record('one-line review, sessions', claude.sessions.length, { atMost: 1 });
  record('one-line review, first request', claude.requests[0].bytes / KB, { atMost: 24, unit: ' KB' });

  claude.handle(diligent);
  const sessionsOf = async (...args) => {
    const before = claude.sessions.length;
    await succeed(world, ['--wiki', pull.ref, ...args]);
    return claude.sessions.slice(before);
  };
  const [first, ...others] = await sessionsOf('--specialists', '--no-cache');
  const unshared = ({ raw }) =>
    Buffer.byteLength(raw.slice([...raw].findIndex((character, at) => character !== first.raw[at])));
  expect(others.length).toBeGreaterThan(3);
  record(
    '--specialists, opening requests with their prefix once',
    (first.bytes + others.reduce((total, request) => total + unshared(request), 0)) / KB,
    { atMost: 35, unit: ' KB' },
  );
  record('--thorough after a review, sessions', (await sessionsOf('--thorough')).length, { atMost: 1 });

  repo.commit('main', { 'docs/other.md': 'Unrelated.\n' });
  repo.commit('feature', { 'src/orders.ts': BROKEN_ORDERS }, { from: 'main', message: 'Reworded' });
  record('after a rebase, sessions', (await sessionsOf()).length, { atMost: 0 });
});

test.for([3, 20_000])('a cache hit on a repository of %i files', async (count, { world, github, claude }) => {
  const { pull } = openShop(github, {
    files: Object.fromEntries(Array.from({ length: count - 3 }, (_, n) => [`d${n % 200}/f${n}.ts`, `${n}\n`])),
  });
  claude.handle(reviewer());
  await succeed(world, ['--wiki', pull.ref]);
  github.clearLog();
  await succeed(world, ['--wiki', pull.ref]);
  record(`cache hit, ${count} files, API requests`, github.requests({ kind: 'api' }).length, { atMost: 1 });
  record(
    `cache hit, ${count} files, fetches and model calls`,
    github.requests({ kind: 'git-fetch' }).length + claude.requests.length - 1,
    { atMost: 0 },
  );
  record(`cache hit, ${count} files`, await timesBareNode(world, () => succeed(world, ['--wiki', pull.ref])), {
    atMost: 6,
    unit: '×',
  });
});

test('start-up', async ({ world, github }) => {
  record('--help', await timesBareNode(world, () => succeed(world, ['--help'])), { atMost: 2, unit: '×' });

  const page = (n) =>
    `# Decision ${n}\n\n**Summary**: We settled question ${n} in favour of the simpler design.\n\n${'Some reasoning follows here.\n'.repeat(40)}`;
  github.createRepo('acme/shop', {
    wiki: Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`memory/decision-${n}.md`, page(n)])),
  });
  const index = () => succeed(world, ['brain', 'memory', '--wiki', 'acme/shop']);
  expect((await index()).stdout).toContain('pages: 1000');
  record('brain memory, 1,000 pages, warm', await timesBareNode(world, index), { atMost: 5, unit: '×' });
});

test('a one-line push to a pull request of 200 files', async ({ world, github, claude }) => {
  const change = edited(modules(200, 0));
  const { repo, pull } = openShop(github, { files: modules(200, 0), change });
  claude.handle(diligent);
  await succeed(world, ['--wiki', pull.ref]);
  const firstReview = bytesOf(claude.requests);
  const shares = [];
  for (const path of Object.keys(change).filter((_, index) => index % 23 === 0)) {
    const before = claude.requests.length;
    repo.commit('feature', { [path]: change[path].replace('return input', 'return { ...input }') });
    await succeed(world, ['--wiki', pull.ref]);
    shares.push((100 * bytesOf(claude.requests.slice(before))) / firstReview);
  }
  expect(Math.min(...shares)).toBeGreaterThan(0);
  record(`one-line push to 200 files, worst of ${shares.length}`, Math.max(...shares), { atMost: 15, unit: '%' });
});

test('a pull request of 3,000 files', async ({ world, github, claude }) => {
  claude.handle(diligent);
  const reviewsOf = async (count) => {
    const repo = github.createRepo(`acme/of-${count}`, {
      files: { ...modules(count, 0), 'src/routes.ts': 'work0();\n' },
    });
    repo.commit('feature', edited(modules(count, 0)));
    const { ref } = repo.openPull({ head: 'feature' });
    const runs = [];
    for (let run = 0; run < 3; run++)
      runs.push(await profile(world, [ref], { env: { PLANWERK_CACHE_DIR: world.dir(`cold-${count}-${run}`) } }));
    return {
      time: median(runs.map(({ milliseconds }) => milliseconds)),
      memory: Math.max(...runs.map(({ megabytes }) => megabytes)),
    };
  };
  const [small, large] = [await reviewsOf(300), await reviewsOf(3000)];
  record('3,000 files, time over that of 300', large.time / small.time, { atMost: 12, unit: '×' });
  record('3,000 files, memory', large.memory, { atMost: 400, unit: ' MB' });
});
