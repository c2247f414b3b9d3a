import fc from 'fast-check';
import { expect } from 'vitest';
import * as z from 'zod';
import { Cache } from '../../src/cache/cache.ts';
import { repositoryTools } from '../../src/claude/tools/repository.ts';
import { runTool } from '../../src/claude/tools/tool.ts';
import { Git } from '../../src/git/git.ts';
import { Tree } from '../../src/git/tree.ts';
import { Sessions } from '../../src/pipeline/sessions.ts';
import { test } from '../support/world.ts';

/** A model whose answer is everything it saw, and whose next call depends on the last result. */
function echoingModels() {
  const ask = async ({ tools, onToolResult }, input) => {
    const seen = [...input];
    const call = async (name, args) => {
      const result = await runTool(tools, name, args);
      onToolResult(name, args, result);
      seen.push(result.text);
      return result.text;
    };
    const matches = await call('grep', { pattern: 'needle' });
    await call('read', { path: matches.includes('a.ts') ? 'b.ts' : 'c.ts' });
    await call('glob', { pattern: 'dir/*' });
    return { seen };
  };
  return {
    setup: { engine: 'api' },
    keyOf: (tier) => tier,
    meter: { answered() {}, reused() {} },
    claude: async () => ({ ask }),
  };
}

function sessionOn(head, overrides = {}) {
  return {
    pass: 'primary',
    tier: { model: 'm', effort: 'low' },
    instructions: { name: 'review', template: 'Review.' },
    data: ['patch'],
    task: { name: 'primary', template: 'Go.' },
    tools: repositoryTools({ head }),
    schema: z.object({ seen: z.array(z.string()) }),
    ...overrides,
  };
}

function sessionsIn(directory, scope = 'wiki') {
  const cache = new Cache(
    directory,
    { read: true, write: true, maxAgeMs: 0 },
    { command: 'review', subject: '' },
    console,
  );
  return new Sessions(echoingModels(), cache, scope);
}

function treeMaker({ world, github }) {
  const repo = github.createRepo('acme/shop', { files: { keep: '' } });
  const git = Git.create(repo.dir, world.env, new AbortController().signal);
  return (files) => new Tree(git, repo.commit('work', files, { from: 'main' }));
}

const unnumbered = ({ answer }) => answer.seen.join('\n').replace(/^([\w/.]+):\d+:/gm, '$1:');

test('a session is reused exactly when a fresh one would have seen the same, line numbers apart', async ({
  world,
  github,
}) => {
  const treeOf = treeMaker({ world, github });
  const name = fc.constantFrom('a.ts', 'b.ts', 'c.ts', 'dir/d.ts', 'unread.ts');
  const content = fc.constantFrom('needle\n', 'hay\n', 'straw\n', '\nneedle\n');
  const reuses = new Set();
  let run = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.dictionary(name, content),
      name,
      fc.option(content),
      fc.boolean(),
      async (files, edited, text, quotes) => {
        const on = (tree) => sessionOn(tree, quotes ? { durable: { background: [], paths: [], keyed: 0, tree } } : {});
        const seen = quotes ? unnumbered : ({ answer }) => answer.seen.join();
        const sessions = sessionsIn(world.dir(`warm-${++run}`));
        const { [edited]: _old, ...others } = files;
        const [before, after] = [treeOf(files), treeOf(text === null ? others : { ...others, [edited]: text })];
        const first = await sessions.run(on(before));
        const second = await sessions.run(on(after));
        const fresh = await sessionsIn(world.dir(`cold-${run}`)).run(on(after));
        expect(seen(second)).toBe(seen(fresh));
        expect(second.reused).toBe(seen(first) === seen(fresh));
        reuses.add(second.reused);
      },
    ),
    {
      seed: 4,
      numRuns: 40,
      examples: [
        [{ 'a.ts': 'needle\n' }, 'a.ts', '\nneedle\n', true],
        [{}, 'unread.ts', 'needle\n', true],
        [{ 'unread.ts': 'needle\n' }, 'unread.ts', null, true],
      ],
    },
  );
  expect(reuses.size).toBe(2);
});

test("every input is in a session's key, and a template's wording is not", async ({ world, github }) => {
  const head = treeMaker({ world, github })({ 'a.ts': 'needle\n' });
  const directory = world.dir('sessions');
  const reused = async (overrides, scope) =>
    (await sessionsIn(directory, scope).run(sessionOn(head, overrides))).reused;
  await reused();

  expect(
    await reused({
      instructions: { name: 'review', template: 'Reworded.' },
      task: { name: 'primary', template: 'Now.' },
    }),
  ).toBe(true);
  expect(await reused({}, 'another wiki commit')).toBe(true);
  for (const overrides of [
    { tier: { model: 'other', effort: 'low' } },
    { tier: { model: 'm', effort: 'max' } },
    { instructions: { name: 'audit', template: 'Review.' } },
    { data: ['another patch'] },
    { task: { name: 'adversarial', template: 'Go.' } },
    { task: { name: 'primary', template: 'Go.', values: { claim: 'x' } } },
    { tools: repositoryTools({ head, change: { base: head, files: [] } }) },
  ]) {
    expect(await reused(overrides), JSON.stringify(overrides)).toBe(false);
  }
});
