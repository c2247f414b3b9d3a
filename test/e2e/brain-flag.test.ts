import { expect } from 'vitest';
import { skipSandbox } from '../support/editing.ts';
import { httpError, test, toolCalls } from '../support/world.ts';
import { BODY, QUICK } from './implementing.ts';
import { openShop, reviewer } from './shop.ts';

const SYNC = ['brain', 'sync', 'acme/shop'];
const EDITING = ['--allow-host', 'none', ...QUICK];

/** Each session first makes these searches. */
function searching(calls, then) {
  const search = toolCalls(calls.map((input) => ({ name: 'brain_search', input })));
  return (request) => (request.turn === 1 && request.toolNames.includes('brain_search') ? search : then(request));
}

test.for([
  ['audit', 'acme/shop'],
  ['propose', 'acme/shop'],
  ['elaborate', 'acme/shop#3'],
  ['implement', 'acme/shop#3', ...EDITING],
  ['ship', 'acme/shop#2', ...EDITING],
])('%s --brain searches the mirror', async (command, { world, github, claude, skip }) => {
  skip(skipSandbox && command.includes('--allow-host'));
  const { repo } = openShop(github);
  repo.openIssue({ title: 'Checkout' }).addSubIssue(repo.openIssue({ title: 'Add a sum', body: BODY }));
  repo.openIssue({ title: 'Totals drift', body: 'Use whole cents.' });
  await world.run(SYNC);
  claude.handle(searching([{ query: 'cents' }], () => httpError(401)));

  const { stderr } = await world.run([...command, '--brain']);

  const hits = claude.requests.flatMap(({ toolResults }) => toolResults)[0]?.text;
  expect(hits, stderr).toContain('1. issue #4 (open): Totals drift');
  expect(hits).not.toContain('wiki/');
});

test('wiki pages are searched only when the run reads that wiki', async ({ world, github, claude }) => {
  const { repo, pull } = openShop(github);
  github.createRepo('acme/handbook', { wiki: { 'Home.md': '# Handbook\n' } });
  const reviewed = repo.wiki.sha();
  repo.wiki.commit({ 'memory/Why mills?.md': '# Mills\n' });
  await world.run(SYNC);
  claude.handle(searching([{ query: 'mills' }, { id: 'wiki/memory/Why mills?.md:1' }], reviewer()));
  const review = async (...flags) => {
    const before = claude.requests.length;
    const { stderr } = await world.run(['review', '--brain', pull.ref, ...flags]);
    const [hits, block] = claude.requests.slice(before).flatMap(({ toolResults }) => toolResults);
    return { hits: hits?.text, refused: block?.isError, stderr };
  };
  const leftOut = { hits: expect.stringMatching(/^No hits/), refused: true };

  expect(await review()).toMatchObject(leftOut);
  expect(await review('--wiki', '--wiki-repo', 'acme/handbook', '--no-cache')).toMatchObject(leftOut);
  const pinned = ['--wiki', '--wiki-ref', reviewed];
  expect(await review(...pinned)).toMatchObject({ ...leftOut, stderr: expect.stringContaining('same --wiki-repo') });
  expect((await review('--wiki')).hits).toContain('/acme/shop/wiki/Why-mills%3F\n');

  // A wiki that is off is no part of the key, and one that can now be searched is.
  await world.run([...SYNC, '--wiki-ref', reviewed]);
  const { stdout } = await world.run(['brain', 'search', 'acme/shop', '--json', 'welcome']);
  expect(JSON.parse(stdout).hits[0].url).toMatch(/^http:.*\/acme\/shop\/wiki\/Home$/);
  expect((await review()).hits).toBeUndefined();
  expect((await review(...pinned)).hits).toBeDefined();
});
