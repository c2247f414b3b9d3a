import { chmodSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { git, test, toolCalls } from '../support/world.ts';
import { FAST, openRedPull, quickCi, RIGHT, repairing } from './red-pull.ts';
import { found, openShop, pattern, reviewJson, rule } from './shop.ts';

const RULE = { 'review_patterns/raw.md': pattern('No raw SQL', rule('db\\.raw', 'db.raw(x)')) };
const GATE = ['--engine', 'rules', '--no-cache', '--fail-on', 'warning'];

const HARMS = {
  missing: (file) => rmSync(file),
  empty: (file) => truncateSync(file, 0),
  cut: (file) => truncateSync(file, statSync(file).size - 12),
  overwritten: (file) => writeFileSync(file, 'something else'),
};

function harm(how, file) {
  chmodSync(file, 0o644);
  HARMS[how](file);
}

const objectFile = (directory, id) => join(directory, 'objects', id.slice(0, 2), id.slice(2));

function cloneOf(world, name) {
  const clones = join(world.cacheDir, 'clones');
  return join(
    clones,
    readdirSync(clones).find((clone) => clone.startsWith(`${name}-`)),
  );
}

async function expectHealed(world, args, damage) {
  expect((await world.run(args)).code).toBe(2);
  const clones = readdirSync(join(world.cacheDir, 'clones'));
  await damage();
  world.github.clearLog();
  const healed = await world.run(args);
  expect(world.github.requests({ kind: 'git-fetch' })).not.toEqual([]);
  expect(healed.stdout).toContain('No raw SQL');
  expect(healed.code).toBe(2);
  expect(readdirSync(join(world.cacheDir, 'clones'))).toEqual(clones);
}

describe('a cached clone heals itself', () => {
  test.for([
    ...Object.keys(HARMS).map((how) => [how, 'feature:src/orders.ts']),
    ['missing', 'feature:src'],
    ['missing', 'feature^{tree}'],
    ['missing', 'feature'],
    ['empty', 'feature'],
    ['missing', 'main~1'],
  ])('review: %s %s', async ([how, object], { world, github }) => {
    const { repo, pull } = openShop(github, { wiki: RULE });
    repo.commit('main', { 'later.txt': 'later\n' });
    await expectHealed(world, ['review', pull.ref, '--wiki', ...GATE], () =>
      harm(how, objectFile(cloneOf(world, 'acme-shop'), repo.git('rev-parse', object))),
    );
  });

  test('audit: a missing blob', async ({ world, github }) => {
    const { repo } = openShop(github, { wiki: RULE, files: { 'q.ts': 'db.raw(x);\n' } });
    await expectHealed(world, ['audit', 'acme/shop', '--wiki', ...GATE], () =>
      harm('missing', objectFile(cloneOf(world, 'acme-shop'), repo.git('rev-parse', 'main:q.ts'))),
    );
  });

  test.for(['wiki', 'pattern source'])('the missing page of a %s', async (kind, { world, github }) => {
    const { repo, pull } = openShop(github, { wiki: RULE });
    const [store, name, flags] =
      kind === 'wiki'
        ? [repo.wiki, 'acme-shop.wiki', ['--wiki']]
        : [github.createRepo('acme/rules', { files: RULE }), 'acme-rules', ['--patterns', 'github:acme/rules']];
    await expectHealed(world, ['review', pull.ref, ...flags, ...GATE], () =>
      harm('missing', objectFile(cloneOf(world, name), store.git('rev-parse', 'HEAD:review_patterns/raw.md'))),
    );
  });

  test.for([
    ['missing', '.pack'],
    ['cut', '.pack'],
    ['empty', '.idx'],
    ['empty', 'HEAD'],
    ['missing', 'HEAD'],
    ['overwritten', 'config'],
    ['overwritten', 'packed-refs'],
  ])('after packing: %s %s', async ([how, ending], { world, github }) => {
    const { pull } = openShop(github, { wiki: RULE });
    await expectHealed(world, ['review', pull.ref, '--wiki', ...GATE], async () => {
      const clone = cloneOf(world, 'acme-shop');
      await git(clone, 'gc', '--quiet');
      harm(
        how,
        join(
          clone,
          readdirSync(clone, { recursive: true }).find((path) => path.endsWith(ending)),
        ),
      );
    });
  });

  test("in the middle of a session, before grep's answer", async ({ world, github, claude }) => {
    const { repo, pull } = openShop(github);
    claude.queue(() => {
      harm('missing', objectFile(cloneOf(world, 'acme-shop'), repo.git('rev-parse', 'main:src/routes.ts')));
      return toolCalls([{ name: 'grep', input: { pattern: 'getOrder' } }]);
    }, found());
    const { stderr } = await reviewJson(world, [pull.ref]);
    expect(stderr).toContain('The cached copy of acme/shop is damaged, so it is fetched again.');
    expect(claude.requests[1].toolResults[0].text).toContain('src/routes.ts:3:');
  });

  test('before it is copied for editing', async ({ world, github, claude }) => {
    const { repo, pull } = openRedPull(github, { ci: quickCi });
    await world.run(['review', pull.ref, ...GATE]);
    harm('missing', objectFile(cloneOf(world, 'acme-shop'), repo.git('rev-parse', 'main:README.md')));
    claude.handle(repairing());
    const { code, stderr } = await world.run(['fix', pull.ref, ...FAST]);
    expect(code, stderr).toBe(0);
    expect(repo.read('sum.js', 'feature')).toBe(RIGHT);
  });

  test('or, in an outage, the run fails and a later one heals it', async ({ world, github }) => {
    const { repo, pull } = openShop(github, { wiki: RULE });
    const args = ['review', pull.ref, '--wiki', ...GATE];
    await expectHealed(world, args, async () => {
      const page = repo.wiki.git('rev-parse', 'HEAD:review_patterns/raw.md');
      harm('missing', objectFile(cloneOf(world, 'acme-shop.wiki'), page));
      github.inject({ kind: 'git', path: '.wiki.git' }, { status: 503, times: Infinity });
      const { code, stderr } = await world.run(args);
      expect(stderr).toMatch(/copy of acme\/shop.wiki is damaged \(.*\), and acme\/shop.wiki could not be fetched/);
      expect(code).toBe(1);
      github.clearFaults();
    });
  });
});
