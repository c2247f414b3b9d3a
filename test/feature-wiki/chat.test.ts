import { expect } from 'vitest';
import { answer, hasTerminal, test, toolCalls } from '../support/world.ts';
import { featurePage, filesOf, mapper, merge, search, storeOf } from './support.ts';

const PAGES = { 'features/export.md': featurePage('Export', 'It streams one row per *invoice*.', '2026-01-01: Made') };
const CITED = { page: 'features/export', quote: 'streams one row per invoice' };
const reply = (text, citations = [CITED], basis = 'wiki') => answer({ citations, answer: text, basis });

test('ask prints the answer with its sources, after a wrong citation is corrected', async ({ world, claude }) => {
  world.write(PAGES, storeOf(world));
  claude.queue(
    toolCalls([search('rows')]),
    reply('Guess.', [{ ...CITED, quote: 'buffers everything' }]),
    reply('One row each.'),
  );

  const { stdout } = await world.run(['feature-wiki', 'ask', 'How does export work?']);

  expect(claude.requests[0].toolNames).toEqual(['wiki_search', 'wiki_read']);
  expect(claude.requests[1].toolResults[0].text).toContain('features/export: Export');
  expect(claude.requests[2].lastUserText).toContain('does not say "buffers everything"');
  expect(stdout).toBe('One row each.\n\nSources: features/export\n');
});

test('a citation that stays wrong is dropped, and the answer says so', async ({ world, claude }) => {
  expect((await world.run(['feature-wiki', 'ask', 'Anything?'])).stderr).toContain('has no pages');
  world.write(PAGES, storeOf(world));
  claude.handle(() => reply('Made up.', [{ page: '../../package', quote: 'whatever it says' }]));

  const turn = JSON.parse((await world.run(['feature-wiki', 'ask', '--json', 'How?'])).stdout);

  expect(turn).toMatchObject({ citations: [], warning: expect.stringContaining('no source') });
});

test('chat ingests only what the user named, and resumes in another process', async ({ world, github, claude }) => {
  merge(github.createRepo('acme/shop', { files: { a: '' } }), 'Export', { 'a.ts': 'x\n' });
  const calls = ['#1', 'acme/shop#2', 'outsider/shop#1', 'me/sho#1'].map((pr) => ({
    name: 'ingest_pr',
    input: { pr },
  }));
  claude.handle((request) => {
    if (request.stage === 'ingest') return mapper()(request);
    if (request.turn === 1 && request.firstUserText.endsWith('ingest PR #1')) return toolCalls(calls);
    return reply(request.toolResults.map(({ text }) => text).join('\n') || 'Hello.', [], 'not-a-question');
  });
  const chat = (input, ...args) =>
    world.run(['feature-wiki', 'chat', ...args], { input, env: { CODEBASE_WIKI_REPOS: 'acme/shop' } });

  const first = await chat('hi\n\ningest PR #1\n');
  const [, id] = /--resume (\w+)/.exec(first.stderr);
  await chat('and then?\nexit\nnever sent\n', '--resume', id);

  const refused = 'The user has not named that pull request.';
  expect(first.stdout).toBe(
    `Hello.\n\nacme/shop#1: created features/invoice-export\n${refused}\n${refused}\n${refused}\n\n`,
  );
  expect(filesOf(storeOf(world))).toHaveProperty(['features/invoice-export.md']);
  expect(claude.requests.at(-1).firstUserText).toMatch(/"user":"hi".*"user":"ingest PR #1".*and then\?$/s);
  expect((await chat('', '--list')).stdout).toMatch(new RegExp(`^${id} .* 3 turns {2}hi\n$`));
  expect((await chat('', '--resume', '../x')).stderr).toContain('There is no conversation');
});

test.skipIf(!hasTerminal)('chat at a terminal', async ({ world, claude }) => {
  world.write(PAGES, storeOf(world));
  claude.queue(reply('One row each.'));
  const keys = [
    { after: 'ends the chat', type: 'How?\n' },
    { after: 'Sources:', type: 'exit\n' },
  ];

  expect(await world.runInTerminal(['feature-wiki', 'chat'], { keys })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('One row each.'),
  });
});
