import { expect } from 'vitest';
import { syncSchema } from '../../src/commands/sync/schema.ts';
import { answer, test, toolCalls } from '../support/world.ts';
import { found, reviewJson } from './shop.ts';

const source = (name) => `export function ${name}() {\n${`  step('${name}');\n`.repeat(20)}}\n`;

function shop(github) {
  const files = Object.fromEntries(['fax', 'pay', 'cart'].map((name) => [`src/${name}.ts`, source(name)]));
  const repo = github.createRepo('acme/shop', { files });
  const at = repo.sha('main').slice(0, 7);
  repo.wiki.commit({
    'memory/fax.md': `# Fax\n\n**Evidence**: src/fax.ts#fax @ ${at}\n`,
    'memory/cart.md': '# Cart\n\n**Evidence**: src/cart.ts#cart, the outage\n',
    'review_patterns/pay.md': `# Review Pattern: Pay once\n\n**Evidence:** \`src/pay.ts#pay\` @ ${at}\n\n## What to check\n\nIt.\n`,
  });
  repo.commit('main', { 'src/fax.ts': null, 'src/pay.ts': null, 'billing/pay.ts': source('pay') });
  return repo;
}

test('a review is told what its base has lost, not what the change removes', async ({ world, github, claude }) => {
  const repo = shop(github);
  repo.commit('feature', { 'src/cart.ts': source('basket') });
  const pull = repo.openPull({ head: 'feature', title: 'Rename' });
  claude.queue(toolCalls([{ name: 'read_memory', input: { name: 'fax.md' } }]));
  claude.handle(() => found());

  await reviewJson(world, ['--wiki', '--no-capture', pull.ref]);

  const [block] = /<evidence_check>.*<\/evidence_check>/s.exec(claude.requests[0].firstUserText);
  expect(block.split('\n').slice(2, -1)).toEqual([
    '- pattern "Pay once": `src/pay.ts#pay` has moved to `billing/pay.ts`.',
    '- memory fax.md: `src/fax.ts#fax` is gone: it was deleted.',
  ]);
  expect(claude.requests[1].toolResults[0].text).toContain('[Evidence check: `src/fax.ts#fax` is gone');
});

test('a rebase costs nothing while the evidence says the same', async ({ world, github, claude }) => {
  const repo = shop(github);
  const push = () => repo.commit('feature', { 'src/cart.ts': source('basket') }, { from: 'main' });
  push();
  const pull = repo.openPull({ head: 'feature', title: 'Rename' });
  claude.queue(toolCalls([{ name: 'read_memory', input: { name: 'fax.md' } }]));
  claude.handle(() => found());
  const review = () => reviewJson(world, ['--wiki', '--no-capture', pull.ref]);
  await review();
  const paid = claude.requests.length;

  repo.commit('main', { 'other.ts': 'other\n' });
  push();

  expect((await review()).report).toMatchObject({ cached: true, commit_sha: repo.sha('feature') });
  expect(claude.requests[0].firstUserText).toContain('<evidence_check>');
  expect(claude.requests).toHaveLength(paid);
});

test('sync reports without a model, and gives a model the same facts', async ({ world, github, claude }) => {
  const { wiki } = shop(github);
  const noModel = { env: { ANTHROPIC_API_KEY: undefined } };

  const report = await world.run(['sync', 'acme/shop'], noModel);
  expect(report.stdout).toContain('## Stale (1)');
  expect(report.stdout).toContain('- `review_patterns/pay.md`: `src/pay.ts#pay` has moved to `billing/pay.ts`.');
  expect(report.stdout).toContain('the evidence "the outage" was not checked');
  expect((await world.run(['sync', 'acme/shop', '--prune', '--yes'], noModel)).stderr).toContain('--engine rules');

  claude.queue(answer({ entries: [] }));
  await world.run(['sync', 'acme/shop']);
  expect(claude.requests[0].firstUserText).toContain('- memory/fax.md: `src/fax.ts#fax` is gone');

  const prune = () => world.run(['sync', 'acme/shop', '--engine', 'rules', '--prune', '--yes', '--format', 'json']);
  const edit = () => wiki.commit({ 'memory/fax.md': `${wiki.read('memory/fax.md', 'master')}\nMore.\n` });
  github.inject({ kind: 'git-push' }, { run: edit });
  expect(await prune()).toMatchObject({ code: 1, stderr: expect.stringContaining('Skipped memory/fax.md') });
  const pruned = await prune();
  expect(pruned.code).toBe(0);
  expect(syncSchema.parse(JSON.parse(pruned.stdout)).evidence).toMatchObject([
    { state: 'gone' },
    { state: 'moved', moved_to: 'billing/pay.ts' },
  ]);
  expect(wiki.files('master')).toEqual(['memory/cart.md', 'review_patterns/pay.md']);
  expect(claude.requests).toHaveLength(1);
});
