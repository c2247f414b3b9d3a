import { expect } from 'vitest';
import { openIssue, planned } from '../e2e/planner.ts';
import { test } from '../support/world.ts';
import { record, succeed, timesBareNode } from './measure.ts';

test('a cache hit of elaborate', async ({ world, github, claude }) => {
  const { repo, issue } = openIssue(github);
  const parent = repo.openIssue({ title: 'Self-service' });
  for (const child of [issue, repo.openIssue({ title: 'Refund orders' })]) parent.addSubIssue(child);
  claude.queue(planned());
  const run = () => succeed(world, ['elaborate', '--wiki', issue.ref]);
  await run();

  const ratio = await timesBareNode(world, run);

  expect(claude.requests).toHaveLength(1);
  record('elaborate, cache hit with a wiki and a parent, over node -e 0', ratio, { atMost: 6, unit: '×' });
});
