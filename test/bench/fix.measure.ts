import { expect } from 'vitest';
import { FAST, openRedPull, quickCi, repairing } from '../e2e/red-pull.ts';
import { jobLog } from '../support/github/model/checks.ts';
import { test } from '../support/world.ts';
import { profile, record, succeed } from './measure.ts';

test('a 100 MB log', async ({ world, github, claude }) => {
  const { repo, pull } = openRedPull(github);
  const half = Buffer.alloc(
    50 * 2 ** 20,
    jobLog(['\x1b[32m✓\x1b[0m a test that passes, with a name of a usual length']).slice(1),
  );
  const lines = (...some) => Buffer.from(`\n${jobLog(some)}`);
  repo.checks.runs[0].log = Buffer.concat([half, lines('FAIL in the middle'), half, lines('##[error]Exit 1.')]);
  claude.handle(repairing());

  const { megabytes } = await profile(world, ['fix', pull.ref, ...FAST]);

  expect(claude.sessions[0].raw).toContain('FAIL in the middle');
  record('peak memory of a repair from a 100 MB log', megabytes, { atMost: 300, unit: ' MB' });
});

test('polling', async ({ world, github }) => {
  const { repo, pull } = openRedPull(github, { ci: quickCi });
  const slow = repo.checks.add(pull.headSha, 'test');
  let looks = 0;
  github.inject(
    { path: '/check-runs', where: () => ++looks === 60 },
    { run: () => Object.assign(slow, { conclusion: 'success' }) },
  );

  await succeed(world, ['fix', pull.ref, ...FAST]);

  const polls = github.requests({ kind: 'api', method: 'GET' });
  const free = polls.filter(({ status }) => status === 304);
  record('requests answered 304 in a wait of 60 looks', (100 * free.length) / polls.length, { atLeast: 95, unit: '%' });
});
