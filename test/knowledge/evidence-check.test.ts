import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { gatherFacts, staleByRules } from '../../src/commands/sync/evidence.ts';
import { verifyFlags } from '../../src/commands/sync/verify.ts';
import { Git } from '../../src/git/git.ts';
import { Tree } from '../../src/git/tree.ts';
import { checkCitations } from '../../src/knowledge/evidence/check.ts';
import { parseEvidence } from '../../src/knowledge/evidence/citations.ts';
import { evidenceBlock } from '../../src/knowledge/evidence/describe.ts';
import { CitedPaths } from '../../src/pipeline/cited-paths.ts';
import { test } from '../support/world.ts';

const source = (name) => `export function ${name}() {\n${`  step('${name}');\n`.repeat(20)}}\n`;
const UNKNOWN = 'abcdef0';

/** A repository whose commits are at the given hours. A file that is null is deleted. */
async function repository(world, name = 'code') {
  const dir = world.dir(name);
  const git = Git.create(dir, world.env, new AbortController().signal).with({
    config: { 'user.name': 'Test', 'user.email': 'test@example.com' },
  });
  await git.text(['init', '-q', '-b', 'main']);
  const stage = async (files) => {
    for (const [path, text] of Object.entries(files)) {
      if (text === null) rmSync(join(dir, path));
      else world.write({ [path]: text }, dir);
    }
    await git.text(['add', '-A']);
  };
  const commit = async (hour, files) => {
    await stage(files);
    await git.with({ env: { GIT_COMMITTER_DATE: `${1.7e9 + hour * 3600} +0000` } }).text(['commit', '-qm', 'Change']);
    return git.text(['rev-parse', 'HEAD']);
  };
  return { dir, git, stage, commit, tree: (id = 'HEAD') => new Tree(git, id) };
}

async function fates(tree, line) {
  const { citations } = parseEvidence(`**Evidence**: ${line}`);
  const drifts = new Map((await checkCitations(tree, citations)).map(({ citation, drift }) => [citation, drift]));
  return citations.map((citation) => drifts.get(citation)?.to ?? drifts.get(citation)?.kind ?? 'holds');
}

test('follows files, folders and symbols through history', async ({ world }) => {
  const { commit, tree } = await repository(world);
  const first = await commit(1, {
    'a.ts': source('pay'),
    'old/deep/ü x.ts': source('ship'),
    'dead.ts': source('fax'),
    'cart.ts': 'class Cart { total() {} tax() {} coupon() {} run() {} }\n',
    'CHANGELOG.md': 'coupon and fax\n',
  });
  await commit(2, { 'a.ts': null, 'b.ts': source('pay'), 'old/deep/ü x.ts': null, 'new/deep/ü x.ts': source('ship') });
  const reused = await commit(3, { 'b.ts': null, 'c.ts': source('pay'), 'dead.ts': null });
  const second = await commit(4, { 'a.ts': source('other'), 'x.ts': 'run\n', 'y.ts': 'run\n' });
  await commit(5, { 'a.ts': null, 'cart.ts': 'class Cart { total() {} coupons() {} }\n', 'tax.ts': 'tax\n' });

  const cases = [
    [`a.ts#pay @ ${first}`, 'c.ts'],
    [`a.ts @ ${first.slice(0, 7)}`, 'c.ts'],
    [`a.ts @ ${second}`, 'deleted'],
    [`b.ts @ ${UNKNOWN}`, 'c.ts'],
    [`c.ts#pay @ ${UNKNOWN}`, 'holds'],
    ['`old/deep/ü x.ts#ship`', 'new/deep/ü x.ts'],
    ['old/', 'new'],
    ['new/deep', 'holds'],
    [`dead.ts#fax @ ${first}`, 'deleted'],
    ['cart.ts#Cart.total()', 'holds'],
    ['cart.ts#Cart::tax', 'tax.ts'],
    ['cart.ts#run', 'symbol-elsewhere'],
    [`cart.ts#coupon @ ${reused}`, 'symbol-gone'],
    [`cart.ts#onBranch @ ${UNKNOWN}`, 'unseen'],
    [`on-branch.ts @ ${UNKNOWN}`, 'unseen'],
  ];
  expect(await fates(tree(), cases.map(([cited]) => cited).join(', '))).toEqual(cases.map(([, fate]) => fate));
});

test('sees uncommitted moves, and calls nothing gone that a shallow clone cannot see', async ({ world }) => {
  const { commit, stage, git, dir, tree } = await repository(world);
  const first = await commit(1, { 'a.ts': source('pay'), 'kept.ts': source('keep') });
  await commit(2, { 'a.ts': null, 'b.ts': source('pay') });
  await stage({ 'b.ts': null, 'c.ts': source('pay') });
  expect(await fates(tree(await git.text(['write-tree'])), 'a.ts#pay')).toEqual(['c.ts']);

  const cwd = join(world.dir('clones'), 'shallow');
  mkdirSync(cwd);
  await git.text(['clone', '-q', '--depth=1', `file://${dir}`, cwd]);
  const shallow = new Tree(git.with({ cwd }), 'HEAD');
  expect(await fates(shallow, `a.ts @ ${first}, kept.ts#keep @ ${first}`)).toEqual(['unseen', 'holds']);
});

test('the number of git processes does not grow with the citations, nor the prompt', async ({ world }) => {
  const { commit, tree } = await repository(world);
  const files = (text) => Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`f${n}.ts`, text(n)]));
  await commit(1, { ...files((n) => source(`name${n}`)), 'kept.ts': 'kept\n' });
  await commit(
    2,
    files((n) => (n % 2 ? null : 'empty\n')),
  );
  const run = vi.spyOn(Git.prototype, 'run');
  const processes = async (count) => {
    run.mockClear();
    const citations = Array.from({ length: count }, (_, n) => ({ path: `f${n}.ts`, symbol: `name${n}` }));
    const drifted = await checkCitations(tree(), citations);
    expect(drifted).toHaveLength(count);
    const memory = new Map(drifted.map((one) => [`${one.citation.symbol}.md`, [one]]));
    expect(evidenceBlock({ memory, patterns: new Map() }).length).toBeLessThan(4500);
    return run.mock.calls.length;
  };
  expect([await processes(0), await processes(2), await processes(300)]).toEqual([0, 6, 6]);
  run.mockRestore();
});

test('only a memory page whose cited files were all deleted from this branch may be pruned', async ({ world }) => {
  const code = await repository(world);
  const all = ['dead', 'squashed', 'revived', 'moved', 'kept'].map((name) => [`src/${name}.ts`, source(name)]);
  const first = await code.commit(1, Object.fromEntries(all));
  await code.commit(2, { 'src/revived.ts': null, 'src/moved.ts': null, 'lib/moved.ts': source('moved') });
  const head = await code.commit(4, { 'src/dead.ts': null, 'src/squashed.ts': null });
  const texts = {
    'memory/dead.md': `**Evidence**: src/dead.ts @ ${first}`,
    'memory/squashed.md': `**Evidence**: src/squashed.ts @ ${UNKNOWN}`,
    'memory/revived.md': `**Evidence**: src/revived.ts @ ${UNKNOWN}`,
    'memory/ahead.md': `**Evidence**: src/new.ts @ ${head}`,
    'memory/half.md': '**Evidence**: src/dead.ts, src/kept.ts',
    'memory/moved.md': '**Evidence**: src/moved.ts',
    'memory/prose.md': 'We dropped src/dead.ts. Try `src/example.ts`, and/or https://example.com/src/revived.ts',
    'review_patterns/dead.md': `**Evidence**: src/dead.ts @ ${first}`,
  };
  const wiki = await repository(world, 'wiki');
  await wiki.commit(3, texts);
  const pages = Object.entries(texts).map(([path, text]) => ({
    path,
    text,
    kind: path.startsWith('memory') ? 'memory' : 'pattern',
  }));

  const facts = await gatherFacts(pages, wiki.tree(), code.tree(), () => {});

  expect(staleByRules(pages, facts).map(({ path, confidence }) => `${path} ${confidence}`)).toEqual([
    'memory/dead.md likely',
    'memory/half.md uncertain',
    'memory/prose.md uncertain',
    'memory/revived.md uncertain',
    'memory/squashed.md likely',
    'review_patterns/dead.md uncertain',
  ]);
  expect(facts.get('memory/prose.md').found).toMatchObject([{ source: 'text', path: 'src/dead.ts' }]);

  const flags = ['ahead', 'moved', 'revived', 'squashed'].map((name) => ({
    ...{ path: `memory/${name}.md`, classification: 'stale', reason: 'Gone.', confidence: 'verified' },
    ...{ superseded_by: '', missing_files: [`./src/${name}.ts:3`] },
  }));
  const verified = verifyFlags(flags, pages, await CitedPaths.of(code.tree()), () => {}, facts);
  expect(verified.map(({ confidence }) => confidence)).toEqual(['uncertain', 'uncertain', 'uncertain', 'verified']);
});
