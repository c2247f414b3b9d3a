import { expect } from 'vitest';
import { createShop, featureOf, gap, gaps, proposal, proposed } from '../commands/planning.ts';
import { test } from '../support/world.ts';
import { record, succeed, timesBareNode } from './measure.ts';

test.for([['propose', '--wiki'], ['gap-analysis']])('a cache hit of %s', async (command, { world, github, claude }) => {
  const repo = createShop(github);
  for (let count = 0; count < 50; count++) repo.openIssue({ title: `Issue ${count}` });
  claude.handle((request) => (featureOf(request) ? gaps(gap()) : proposed(proposal())));
  const args = [...command, 'acme/shop'];
  await succeed(world, args);
  const calls = claude.requests.length;
  github.clearLog();

  const ratio = await timesBareNode(world, () => succeed(world, args));

  expect(claude.requests).toHaveLength(calls);
  expect(github.requests({ kind: 'git-fetch' })).toEqual([]);
  record(`${command.join(' ')}, cache hit with 50 issues listed`, ratio, { atMost: 6, unit: '× node -e 0' });
});
